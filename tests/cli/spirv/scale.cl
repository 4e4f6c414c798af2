// The source of the two modules beside it. named.spv is made by
//   clang-15 -x cl -cl-std=CL2.0 -cl-kernel-arg-info -fno-discard-value-names --target=spir64 \
//     -Xclang -no-opaque-pointers -c -emit-llvm scale.cl
//   llvm-spirv-15 --spirv-max-version=1.2 --preserve-ocl-kernel-arg-type-metadata-through-string scale.bc -o named.spv
// and plain.spv, which has no names, without -cl-kernel-arg-info, -fno-discard-value-names and --preserve.

int __attribute__((overloadable)) __spirv_SpecConstant(int id, int otherwise);
float __attribute__((overloadable)) __spirv_SpecConstant(int id, float otherwise);

typedef float real;

kernel void scale(global const real* x, global float* y, uint n) {
  size_t i = get_global_id(0);
  if (i < n) y[i] = __spirv_SpecConstant(0, 1) * x[i] + __spirv_SpecConstant(7, 0.0f);
}
