"""What becomes of a program under --capture, and which of its launches are kept."""

import contextlib
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from capturing import capture, host, jobs_in, statuses
from conftest import CLRUN, clrun, eventually

REPEATS = host('''
    program, x = build(TWICE + "kernel void half_of(global float* x) { x[get_global_id(0)] /= 2; }"), buffer()
    for size in [64] * 5 + [32]:
        program.twice(queue, [size], None, x)
        program.half_of(queue, [size], None, x)
    print(read(x).sum())
''')
LARGE = host('''
    import random
    twice, x = build(TWICE).twice, buffer(np.frombuffer(b"\\0\\0\\x80?" + random.Random(0).randbytes(4 << 18), "f"))
    for _ in range(3):
        twice(queue, [64], None, x)
    print(read(x)[0])
''')


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "trace"


def test_its_words_streams_and_exit_code_stay_its_own(trace, tmp_path):
    words = ["[a,b]", "--json", "", "'x' $HOME", "--"]
    output = capture(trace, ["sh", "-c", 'cat; printf "<%s>" "$@"; exit 7', "sh", *words], input=b"in", code=7,
                     says=["no OpenCL call arrived", "runs no layers"])
    assert output.decode() == "in" + "".join(f"<{word}>" for word in words)
    assert not trace.exists()
    capture(trace, ["no-such-program"], code=127, says="cannot start no-such-program")
    (tmp_path / "script").write_text('echo "$1"')
    (tmp_path / "script").chmod(0o755)
    assert capture(trace, [tmp_path / "script", "a b"]) == b"a b\n"
    capture(trace, host(""), says="launched no kernel")


def test_a_loader_without_layers_is_replaced(trace, tmp_path):
    libraries = subprocess.check_output(["ldd", CLRUN], text=True).split()
    loader = Path(libraries[libraries.index("libOpenCL.so.1") + 2]).read_bytes()
    (tmp_path / "libOpenCL.so.1").write_bytes(loader.replace(b"OPENCL_LAYERS", b"OPENCL_NOTHIN"))
    capture(trace, LARGE, env=os.environ | {"LD_LIBRARY_PATH": f"{tmp_path}:{os.getenv('LD_LIBRARY_PATH', '')}"},
            says="2 jobs for 3 launches")


def test_mistakes(trace):
    trace.mkdir()
    (trace / "mine").write_text("kept")
    assert capture(trace, ["echo", "ran"], code=2, says="never written over") == b""
    assert [file.name for file in trace.iterdir()] == ["mine"]
    clrun("--capture", trace / "new", "ls", code=2, says="after two dashes")
    capture(trace / "new", ["ls"], "--launches", "5..5", code=2, says="stops before B")
    capture(trace / "new", ["ls"], "--capture-limit", "much", code=2, says="such as 500M")
    capture(trace / "new", ["ls"], "--bench", code=2, says="no use for --bench")


@pytest.mark.parametrize("options, kept, says", [
    ([], "half half twice twice", "left out 8 launches like one that is kept"),
    (["--launches", "6..11"], "0006 0007 0008 0009 0010", "left out 7 launches that --filter or --launches"),
    (["--filter", "h*f"], "half half", "2 jobs for 12 launches")])
def test_which_launches_are_kept(trace, options, kept, says):
    assert capture(trace, REPEATS, *options, says=says) == b"2016.0\n"
    assert [name.split("_")[0] for name in jobs_in(trace)] == kept.split()
    assert len(list(trace.glob("data/*.npy"))) == 3
    clrun(trace, says=f"{len(kept.split())} passed")


def test_the_limit_ends_the_capture_and_not_the_program(trace):
    output = capture(trace, LARGE, "--capture-limit", "3.5M", "--launches", "0..",
                     says="ended at launch 2: it would pass the limit")
    assert output == b"8.0\n"
    assert sum(file.stat().st_size for file in trace.rglob("*") if file.is_file()) < 3.5 * 2**20
    clrun(trace, says="2 passed")
    capture(trace / "small", LARGE, "--capture-limit", "500k", says="its buffers alone are larger")


def test_so_does_a_file_that_cannot_be_written(trace):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 19, 3 << 19))

    subprocess.run(LARGE, check=True)
    assert capture(trace, LARGE, preexec_fn=limit, says="ended at launch 0: File too large") == b"8.0\n"


def test_nothing_waits_that_would_not(trace):
    """Each launch waits for the one before, and the first for the program."""
    output = capture(trace, host('''
        anyhow = cl.CommandQueue(context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
        timed = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
        twice, x, gate = build(TWICE).twice, buffer(), cl.UserEvent(context)
        filled = cl.enqueue_fill_buffer(anyhow, x, np.float32(3), 0, x.size, wait_for=[gate])
        first = twice(anyhow, [64], None, x, wait_for=[filled])
        second = twice(timed, [64], None, x, wait_for=[first])
        assert first.command_type == cl.command_type.NDRANGE_KERNEL
        assert second.command_execution_status != cl.command_execution_status.COMPLETE
        gate.set_status(cl.command_execution_status.COMPLETE)
        twice(anyhow, [64], None, x, wait_for=[second]).wait()
        assert second.profile.end >= second.profile.start and queue.properties == 0
        print(read(x)[0])
    '''))
    assert output == b"24.0\n"
    clrun(trace, "--validate", says="2 passed")


def test_a_callback_that_blocks_holds_no_launch_up(trace):
    """PoCL 7 has one thread for all callbacks."""
    output = capture(trace, host('''
        import ctypes, threading
        twice, x, early, late = build(TWICE).twice, buffer(), cl.UserEvent(context), cl.UserEvent(context)
        has_begun, may_end = threading.Event(), threading.Event()
        block = ctypes.CFUNCTYPE(None)(lambda: (has_begun.set(), may_end.wait()))
        ctypes.CDLL("libOpenCL.so.1").clSetEventCallback(ctypes.c_void_p(early.int_ptr), 0, block, None)
        threading.Thread(target=ctypes.CDLL("libOpenCL.so.1").clSetUserEventStatus,
                         args=[ctypes.c_void_p(early.int_ptr), 0]).start()
        has_begun.wait()
        held = twice(queue, [64], None, x, wait_for=[late])
        late.set_status(cl.command_execution_status.COMPLETE)
        held.wait()
        may_end.set()
        print(read(x)[1])
    '''), says="1 job for 1 launch")
    assert output == b"2.0\n"


def test_a_launch_may_be_called_off(trace):
    output = capture(trace, host('''
        twice, x, gate = build(TWICE).twice, buffer(), cl.UserEvent(context)
        held = twice(queue, [64], None, x, wait_for=[gate])
        gate.set_status(-1)
        try:
            held.wait()
        except cl.Error:
            twice(queue, [64], None, x)
            print(read(x)[1])
    '''), says=["1 launch that never started", "1 job for 2 launches"])
    assert output == b"2.0\n"
    clrun(trace, says="passed")


@pytest.mark.parametrize("order", ["0", "cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE"])
def test_a_launch_that_is_refused_holds_nothing_up(trace, order):
    output = capture(trace, host(f'''
        queue = cl.CommandQueue(context, properties={order})
        twice, x, late = build(TWICE).twice, buffer(), cl.UserEvent(context)
        try:
            twice(queue, [64], [1 << 20], x, wait_for=[late])
        except cl.Error:
            twice(queue, [64], None, x)
        queue.finish()
        print(read(x)[1])
        late.set_status(cl.command_execution_status.COMPLETE)
    '''), says="1 job for 1 launch")
    assert output == b"2.0\n"


def test_memory_may_be_freed_after_a_launch_is_refused(trace):
    output = capture(trace, host('''
        import mmap
        twice, own = build(TWICE).twice, mmap.mmap(-1, 1 << 25)
        x = cl.Buffer(context, flags.USE_HOST_PTR, hostbuf=own)
        try:
            twice(queue, [64], [1 << 20], x)
        except cl.Error:
            x.release()
        del x
        own.close()
        queue.finish()
        print("freed")
    '''))
    assert output == b"freed\n"


def test_no_command_is_added_behind_an_event_that_has_failed(trace):
    """PoCL 3.1 would never end it, and NVIDIA refuses it."""
    output = capture(trace, host('''
        twice, x, failed = build(TWICE).twice, buffer(), cl.UserEvent(context)
        failed.set_status(-1)
        try:
            twice(queue, [64], [1 << 20], x, wait_for=[failed])
        except cl.Error:
            twice(queue, [64], None, x)
        print(read(x)[1], flush=True)
        try:
            twice(queue, [64], None, x, wait_for=[failed])
        except cl.Error:
            print("refused", flush=True)
        os._exit(0)
    '''))
    assert (output, statuses(trace)) in [(b"2.0\n", ["passed", "skipped"]), (b"2.0\nrefused\n", ["passed"])]


def test_an_open_user_event_does_not_end_the_capture(trace):
    capture(trace, host('''
        twice, x, other = build(TWICE).twice, buffer(np.zeros(1 << 18, np.float32)), cl.UserEvent(context)
        for _ in range(10):
            twice(queue, [64], None, x).wait()
        other.set_status(cl.command_execution_status.COMPLETE)
    '''), "--launches", "0..", "--capture-limit", "3M", says="10 jobs for 10 launches")


def test_threads_contexts_and_child_processes(trace):
    program = host('''
        import threading
        def work(size):
            own = cl.Context([device])
            x = cl.Buffer(own, flags.COPY_HOST_PTR, hostbuf=ramp + size + os.getpid())
            twice, own_queue = cl.Program(own, TWICE).build().twice, cl.CommandQueue(own)
            for _ in range(100):
                twice(own_queue, [size], [1], x)
            own_queue.finish()
        for size in 1, 2, 3:
            threading.Thread(target=work, args=[size]).start()
    ''')
    capture(trace, ["sh", "-c", '"$@" & "$@"; wait', "sh", *program], says=["jobs for 600 launches", "about "])
    clrun(trace, "--validate")
    assert {job["global"] for job in jobs_in(trace).values()} == {1, 2, 3}


@pytest.fixture
def on_cpu(monkeypatch):
    monkeypatch.setenv("CLRUN_DEVICE", "cpu")


def test_a_crash_leaves_its_reproduction(trace, on_cpu):
    capture(trace, host('''
        build("kernel void k(global float* x, long at) { x[at] = 1; }").k(queue, [1], None, buffer(), np.int64(1 << 44))
        queue.finish()
    '''), code=-signal.SIGSEGV, says=["SIGSEGV", "k_unfinished_0.json: it did not finish"])
    clrun(trace, code=1, says=["writes x[17592186044416]", "crashed"])


def test_so_does_a_hang_even_if_all_is_killed(trace, on_cpu):
    program = host('''
        build("kernel void k(volatile global float* x) { while (x[1] > LEAST) {} }", "-DLEAST=0").k(
            queue, [1], None, buffer()).wait()
    ''')
    with subprocess.Popen([CLRUN, "--capture", trace, "--", *program], start_new_session=True) as process:
        try:
            eventually((trace / "k_unfinished_0.json").exists)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    clrun(trace, "-D", "LEAST=5", code=5, says="it runs, but the job is incomplete")
    clrun(trace, "--timeout", 2, code=4, says="timed out")


def test_a_signal_goes_to_the_program(trace):
    script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done"
    with subprocess.Popen([CLRUN, "--capture", trace, "--", "sh", "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(60) == 9


@pytest.mark.parametrize("for_all, for_clrun", [(signal.SIGUSR1, signal.SIGUSR2), (signal.SIGUSR2, signal.SIGUSR1),
                                                (signal.SIGINT, signal.SIGUSR2), (signal.SIGTERM, signal.SIGUSR1)])
def test_one_for_the_whole_group_arrives_once(trace, for_all, for_clrun):
    counting = f"""if True:
        import signal
        both = [{for_all:d}, {for_clrun:d}]
        signal.pthread_sigmask(signal.SIG_BLOCK, both)
        print("ready", flush=True)
        while signal.sigwait(both) == both[0]:
            print("once", flush=True)
        print("last")"""
    with subprocess.Popen([CLRUN, "--capture", trace, "--", sys.executable, "-c", counting], stdout=subprocess.PIPE,
                          start_new_session=True) as process:
        try:
            process.stdout.readline()
            # Had both come at once, they would have been taken for one.
            process.send_signal(signal.SIGSTOP)
            os.killpg(process.pid, for_all)
            process.stdout.readline()
            process.send_signal(for_clrun)
            process.send_signal(signal.SIGCONT)
            assert process.communicate(timeout=60)[0] == b"last\n"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


NEW_MEMORY = {
    "buffer": ("global int* y", "y[0] = 1", "cl.Buffer(context, flags.WRITE_ONLY, 1 << 16)"),
    "part": ("global int* y", "y[0] = 1", "cl.Buffer(context, flags.READ_WRITE, 1 << 16)[4096:]"),
    "image": ("write_only image2d_t y", "write_imagef(y, 0, 1)", "cl.Image(context, flags.WRITE_ONLY, "
              "cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT), (64, 64))"),
    "svm": ("global int* y", "y[0] = 1", "cl.SVM(cl.csvm_empty(context, 1 << 14, np.int32))"),
}


@pytest.mark.parametrize("kind", NEW_MEMORY)
def test_what_the_program_has_freed_is_not_stored(trace, kind):
    """With this variable, all that malloc hands out holds the letter Z."""
    parameter, store, make = NEW_MEMORY[kind]
    output = capture(trace, host(f'''
        kernel = build("kernel void k({parameter}) {{ {store}; }}").k
        y = {make}
        kernel(queue, [1], None, y).wait()
        print(getattr(y, "flags", 0) & flags.COPY_HOST_PTR)
    '''), env=os.environ | {"MALLOC_PERTURB_": str(255 - ord("Z"))})
    assert output == b"0\n"
    assert len(list(trace.glob("data/*.npz"))) == 2
    assert not any(b"Z" * 16 in np.load(file)["arr_0"].tobytes() for file in trace.glob("data/*.npz"))
    clrun(trace, says="passed")


def test_part_of_a_buffer_that_is_too_large_to_clear_is_not_stored(trace):
    capture(trace, host('''
        build(TWICE).twice(queue, [64], None, cl.Buffer(context, flags.READ_WRITE, 1 << 20)[:256]).wait()
    '''), "--capture-limit", "500k", says="larger than --capture-limit")
    assert not list(trace.rglob("*.np?"))
