# shellcheck shell=bash disable=SC2154
# a PyTorch training step, beside bare CUPTI and torch.profiler

bench_cuda() {
    python3 -c 'import sys, torch; sys.exit(not torch.cuda.is_available())' 2>/dev/null || skip "PyTorch and an NVIDIA GPU"
    "$build_folder/bin/gpulap-bench-cuda" "$@"
}
