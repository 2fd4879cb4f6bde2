#!/bin/bash
# The script of gpu_bundle.py's archive. It ends within ten minutes, and continues after a failure.
#
#     bash run.sh [full]
#
# A peer_gpu.py beside it is run with the arguments DATA SIZE BATCH_SIZE. Logs go to logs/.
cd "$(dirname "$0")" || exit
DEADLINE_SECONDS=570
mkdir -p logs
[ -d site ] || tar xf libraries.tar.xz
export PYTHONPATH="$PWD/site:$PWD/source" PYTHONUNBUFFERED=1 POLLENLAB_CACHE="$PWD/cache"
export KERAS_BACKEND=jax XLA_PYTHON_CLIENT_PREALLOCATE=false

# run_part NAME TIMEOUT_SECONDS COMMAND...
run_part() {
    local start=$SECONDS remaining=$((DEADLINE_SECONDS - SECONDS)) line_count=1 exit_code
    ((remaining > 0)) || { echo "== $1: skipped at the deadline"; return; }
    timeout -k 5 $(($2 < remaining ? $2 : remaining)) "${@:3}" > "logs/$1.log" 2>&1
    exit_code=$?
    ((exit_code)) && line_count=8
    echo "== $1: exit code $exit_code, $((SECONDS - start)) s
$(tail -n $line_count "logs/$1.log" | cut -c 1-$((1600 / line_count)))"
}

# run_benchmark NAME TIMEOUT_SECONDS MODE [OPTION]...
run_benchmark() {
    run_part "$1" "$2" python3 source/gpu.py "$3" data "${@:4}"
}

nvidia-smi -L
if [ "$1" = full ]; then
    run_benchmark cretan-full 560 train --set weights=weights/resnet50 &
    run_benchmark frozen-pretrained 400 compare --recipe frozen --set weights=weights/dinov2-small
    wait
    exit
fi
if [ -f peer_gpu.py ]; then
    run_part peer-512 50 python3 peer_gpu.py data 512 8
    run_part peer-224 50 python3 peer_gpu.py data 224 64
fi
run_benchmark cretan-512 120 throughput --set size=512 --set batch_size=8 --set repeats=8
run_benchmark cretan-224 120 throughput --set size=224 --set batch_size=64 --set repeats=32
run_benchmark detector 60 detect
run_benchmark frozen 130 compare --recipe frozen --set weights=none
# These share the GPU, so their durations are upper bounds.
run_benchmark imgaug 100 check &
run_benchmark cretan-export 200 compare --set weights=none --set size=128 --set epochs=2 &
run_benchmark finetune 200 throughput --recipe finetune --set repeats=16 &
wait
