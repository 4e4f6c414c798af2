// SHA-256 (FIPS 180-4) of many messages of one length, a work-item for each.

// The first 32 bits of the fractions of the cube roots of the first 64 primes.
__constant uint round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

uint right(uint word, uint by) { return rotate(word, 32 - by); }

// A message is followed by a set bit, then zeros, and its length in bits at the end of its last block.
uint padded_byte(__global const uchar* message, uint size, uint padded_size, uint at) {
  if (at < size) return message[at];
  if (at == size) return 0x80;
  const uint from_end = padded_size - 1 - at;
  return from_end < 8 ? (8 * (ulong)size >> 8 * from_end) & 0xff : 0;
}

void compress(uint* state, uint* words) {
  uint a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
  for (uint t = 0; t < 64; ++t) {
    if (t >= 16) {
      const uint early = words[(t - 15) % 16], late = words[(t - 2) % 16];
      words[t % 16] += (right(early, 7) ^ right(early, 18) ^ early >> 3) + words[(t - 7) % 16] +
                       (right(late, 17) ^ right(late, 19) ^ late >> 10);
    }
    const uint first = h + (right(e, 6) ^ right(e, 11) ^ right(e, 25)) + bitselect(g, f, e) + round_constants[t] + words[t % 16];
    const uint second = (right(a, 2) ^ right(a, 13) ^ right(a, 22)) + bitselect(a, b, a ^ c);
    h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

__kernel void sha256(__global const uchar* messages, __global uchar* digests, uint size) {
  const size_t me = get_global_id(0);
  const uint padded_size = (size + 72) / 64 * 64;
  uint state[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

  for (uint block = 0; block < padded_size; block += 64) {
    uint words[16] = {0};
    for (uint i = 0; i < 64; ++i)
      words[i / 4] = words[i / 4] << 8 | padded_byte(messages + me * size, size, padded_size, block + i);
    compress(state, words);
  }
  for (uint i = 0; i < 32; ++i) digests[32 * me + i] = state[i / 4] >> 8 * (3 - i % 4);
}
