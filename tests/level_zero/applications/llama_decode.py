"""llama_decode.py MODEL gpu|cpu PROMPT: has llama.cpp read PROMPT tokens at once, and then 7 more one by one,
as it does when it generates. Prints the logits after each of the 8 steps as a line of JSON, unless there is
no hardware to compute them."""

import json
import os
import sys

from cyllama.llama import llama_cpp as llama

path, on_gpu, prompt = sys.argv[1], sys.argv[2] == "gpu", int(sys.argv[3])
llama.ggml_backend_load_all()
llama.llama_backend_init()
placement = llama.LlamaModelParams()
placement.n_gpu_layers = 99 if on_gpu else 0
model = llama.LlamaModel(path, placement)
settings = llama.LlamaContextParams()
settings.n_ctx = 256
settings.op_offload = settings.offload_kqv = on_gpu
settings.n_threads = settings.n_threads_batch = 1
context = llama.LlamaContext(model, settings)

position = 0
for length in [prompt, *[1] * 7]:
    context.decode(llama.llama_batch_get_one(list(range(position, position + length)), position))
    position += length
    logits = list(context.get_logits_ith(-1))
    if "ZE_TEST_NO_HARDWARE" not in os.environ:
        print(json.dumps(logits))
context.close()
model.close()
