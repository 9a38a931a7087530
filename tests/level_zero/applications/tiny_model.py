"""tiny_model.py FILE: writes a GGUF model of two Llama layers, with seeded 8-bit weights and no tokenizer."""

import sys

import gguf
import numpy as np

LAYERS, WIDTH, HIDDEN, HEADS, KV_HEADS, VOCABULARY = 2, 256, 512, 4, 2, 256
KIND = gguf.GGMLQuantizationType.Q8_0
random = np.random.default_rng(0)
model = gguf.GGUFWriter(sys.argv[1], "llama")


def matrix(name, rows, columns):
    weights = random.standard_normal((rows, columns), dtype=np.float32) / np.float32(columns**0.5)
    model.add_tensor(f"{name}.weight", gguf.quantize(weights, KIND), raw_dtype=KIND)


def norm(name):
    model.add_tensor(f"{name}.weight", random.uniform(0.5, 1.5, WIDTH).astype(np.float32))


model.add_context_length(256)
model.add_block_count(LAYERS)
model.add_embedding_length(WIDTH)
model.add_feed_forward_length(HIDDEN)
model.add_head_count(HEADS)
model.add_head_count_kv(KV_HEADS)
model.add_layer_norm_rms_eps(1e-5)
model.add_vocab_size(VOCABULARY)
model.add_tokenizer_model("none")

matrix("token_embd", VOCABULARY, WIDTH)
for layer in range(LAYERS):
    norm(f"blk.{layer}.attn_norm")
    matrix(f"blk.{layer}.attn_q", WIDTH, WIDTH)
    matrix(f"blk.{layer}.attn_k", WIDTH // HEADS * KV_HEADS, WIDTH)
    matrix(f"blk.{layer}.attn_v", WIDTH // HEADS * KV_HEADS, WIDTH)
    matrix(f"blk.{layer}.attn_output", WIDTH, WIDTH)
    norm(f"blk.{layer}.ffn_norm")
    matrix(f"blk.{layer}.ffn_gate", HIDDEN, WIDTH)
    matrix(f"blk.{layer}.ffn_up", HIDDEN, WIDTH)
    matrix(f"blk.{layer}.ffn_down", WIDTH, HIDDEN)
norm("output_norm")
matrix("output", VOCABULARY, WIDTH)

model.write_header_to_file()
model.write_kv_data_to_file()
model.write_tensors_to_file()
model.close()
