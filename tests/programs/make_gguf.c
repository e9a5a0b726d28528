/* Writes a llama model with random weights, the same for the same options. Its text is nonsense; its work is real. */
#include <errno.h>
#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GGUF_VERSION = 3,
    GGUF_UINT32 = 4,
    GGUF_INT32 = 5,
    GGUF_FLOAT32 = 6,
    GGUF_STRING = 8,
    GGUF_ARRAY = 9,
    TENSOR_F32 = 0,
    TENSOR_F16 = 1,
    TOKEN_NORMAL = 1,
    TOKEN_UNKNOWN = 2,
    TOKEN_CONTROL = 3,
    TOKEN_BYTE = 6,

    ALIGNMENT_BYTES = 32,
    HEAD_WIDTH = 64,
    SPECIAL_TOKENS = 3,
    FIRST_WORD_TOKEN = SPECIAL_TOKENS + 256,
    VOCABULARY = 512,
    METADATA_COUNT = 10,
    MAX_LAYERS = 64,
    MAX_WIDTH = 65536,
    TENSORS_PER_LAYER = 9,
    OTHER_TENSORS = 3
};

typedef struct model_shape {
    uint32_t layers;
    uint32_t width;
    uint32_t feed_forward;
} model_shape;

typedef struct tensor {
    char name[48];
    uint32_t columns;
    uint32_t rows; /* 1 for a norm's weights, which are 32-bit ones; matrices are random 16-bit floats */
} tensor;

static void put_integer(FILE *file, uint64_t value, int size_bytes)
{
    for (int i = 0; i < size_bytes; i++) {
        putc_unlocked((int)(value >> 8 * i & 0xff), file);
    }
}

static void put_float(FILE *file, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_integer(file, bits, 4);
}

static void put_string(FILE *file, const char *text)
{
    put_integer(file, strlen(text), 8);
    fputs(text, file);
}

static void put_key(FILE *file, const char *key, uint32_t type)
{
    put_string(file, key);
    put_integer(file, type, 4);
}

static void put_count(FILE *file, const char *key, uint32_t count)
{
    put_key(file, key, GGUF_UINT32);
    put_integer(file, count, 4);
}

static void begin_token_array(FILE *file, const char *key, uint32_t type)
{
    put_key(file, key, GGUF_ARRAY);
    put_integer(file, type, 4);
    put_integer(file, VOCABULARY, 8);
}

/* A token for each byte lets any prompt through. */
static void put_vocabulary(FILE *file)
{
    static const char *const special[SPECIAL_TOKENS] = {"<unk>", "<s>", "</s>"};
    put_key(file, "tokenizer.ggml.model", GGUF_STRING);
    put_string(file, "llama");
    begin_token_array(file, "tokenizer.ggml.tokens", GGUF_STRING);
    for (unsigned token = 0; token < VOCABULARY; token++) {
        char text[16];
        snprintf(text, sizeof text, token < FIRST_WORD_TOKEN ? "<0x%02X>" : "word%u;", token - SPECIAL_TOKENS);
        put_string(file, token < SPECIAL_TOKENS ? special[token] : text);
    }
    begin_token_array(file, "tokenizer.ggml.token_type", GGUF_INT32);
    put_integer(file, TOKEN_UNKNOWN, 4);
    put_integer(file, TOKEN_CONTROL, 4);
    put_integer(file, TOKEN_CONTROL, 4);
    for (unsigned token = SPECIAL_TOKENS; token < VOCABULARY; token++) {
        put_integer(file, token < FIRST_WORD_TOKEN ? TOKEN_BYTE : TOKEN_NORMAL, 4);
    }
}

static void put_metadata(FILE *file, const model_shape *shape)
{
    put_key(file, "general.architecture", GGUF_STRING);
    put_string(file, "llama");
    put_count(file, "llama.context_length", 2048);
    put_count(file, "llama.block_count", shape->layers);
    put_count(file, "llama.embedding_length", shape->width);
    put_count(file, "llama.feed_forward_length", shape->feed_forward);
    put_count(file, "llama.attention.head_count", shape->width / HEAD_WIDTH);
    put_key(file, "llama.attention.layer_norm_rms_epsilon", GGUF_FLOAT32);
    put_float(file, 1e-5F);
    put_vocabulary(file);
}

static size_t list_tensors(const model_shape *shape, tensor *tensors)
{
    const uint32_t width = shape->width;
    const tensor layer_tensors[TENSORS_PER_LAYER] = {
        {"attn_norm", width, 1},
        {"attn_q", width, width},
        {"attn_k", width, width},
        {"attn_v", width, width},
        {"attn_output", width, width},
        {"ffn_norm", width, 1},
        {"ffn_gate", width, shape->feed_forward},
        {"ffn_up", width, shape->feed_forward},
        {"ffn_down", shape->feed_forward, width},
    };
    size_t count = 0;
    tensors[count++] = (tensor){"token_embd.weight", width, VOCABULARY};
    tensors[count++] = (tensor){"output_norm.weight", width, 1};
    tensors[count++] = (tensor){"output.weight", width, VOCABULARY};
    for (uint32_t layer = 0; layer < shape->layers; layer++) {
        for (size_t i = 0; i < TENSORS_PER_LAYER; i++, count++) {
            tensors[count] = layer_tensors[i];
            snprintf(tensors[count].name, sizeof tensors[count].name, "blk.%u.%.16s.weight", layer,
                     layer_tensors[i].name);
        }
    }
    return count;
}

/* Every width is a multiple of HEAD_WIDTH, so tensors stay aligned without padding. */
static void put_tensor_table(FILE *file, const tensor *tensors, size_t count)
{
    uint64_t offset_bytes = 0;
    for (const tensor *next = tensors; next < tensors + count; next++) {
        put_string(file, next->name);
        put_integer(file, 2, 4);
        put_integer(file, next->columns, 8);
        put_integer(file, next->rows, 8);
        put_integer(file, next->rows == 1 ? TENSOR_F32 : TENSOR_F16, 4);
        put_integer(file, offset_bytes, 8);
        offset_bytes += (uint64_t)next->columns * next->rows * (next->rows == 1 ? 4 : 2);
    }
    for (long padding = -ftell(file) & (ALIGNMENT_BYTES - 1); padding > 0; padding--) {
        putc(0, file);
    }
}

static void put_weights(FILE *file, const tensor *weights, uint64_t *random)
{
    for (uint64_t i = 0; i < (uint64_t)weights->columns * weights->rows; i++) {
        *random = *random * 6364136223846793005U + 1442695040888963407U;
        if (weights->rows == 1) {
            put_float(file, 1);
        } else {
            /* Any sign and fraction, with a magnitude from 1/64 to 1/16. */
            put_integer(file, 0x2400 + (*random >> 48 & 0x87ff), 2);
        }
    }
}

static bool write_model(const char *path, const model_shape *shape)
{
    static tensor tensors[OTHER_TENSORS + TENSORS_PER_LAYER * MAX_LAYERS];
    FILE *file = fopen(path, "wb");
    if (!file) {
        return false;
    }
    size_t count = list_tensors(shape, tensors);
    fputs("GGUF", file);
    put_integer(file, GGUF_VERSION, 4);
    put_integer(file, count, 8);
    put_integer(file, METADATA_COUNT, 8);
    put_metadata(file, shape);
    put_tensor_table(file, tensors, count);
    uint64_t random = 1;
    for (size_t i = 0; i < count; i++) {
        put_weights(file, &tensors[i], &random);
    }
    bool has_failed = ferror(file);
    return fclose(file) == 0 && !has_failed;
}

/* 0 if it is not a multiple of `step` up to `limit`. */
static uint32_t parse_size(const char *text, uint32_t step, uint32_t limit)
{
    char *end = NULL;
    unsigned long value = strtoul(text, &end, 10);
    return *end || value > limit || value % step ? 0 : (uint32_t)value;
}

int main(int count, char **arguments)
{
    static const struct option options[] = {
        {"layers", required_argument, NULL, 'l'},
        {"width", required_argument, NULL, 'w'},
        {"feed-forward", required_argument, NULL, 'f'},
        {0},
    };
    model_shape shape = {.layers = 2, .width = 128, .feed_forward = 256};
    int code;
    while ((code = getopt_long(count, arguments, "", options, NULL)) != -1 && code != '?') {
        if (code == 'l') {
            shape.layers = parse_size(optarg, 1, MAX_LAYERS);
        } else {
            *(code == 'w' ? &shape.width : &shape.feed_forward) = parse_size(optarg, HEAD_WIDTH, MAX_WIDTH);
        }
    }
    if (code == '?' || optind != count - 1 || !shape.layers || !shape.width || !shape.feed_forward) {
        fprintf(stderr,
                "Usage: gpulap-make-gguf [--layers 2] [--width 128] [--feed-forward 256] FILE\n"
                "Up to %d layers. Both widths are multiples of %d, up to %d.\n",
                MAX_LAYERS, HEAD_WIDTH, MAX_WIDTH);
        return 2;
    }
    if (!write_model(arguments[optind], &shape)) {
        fprintf(stderr, "gpulap-make-gguf: cannot write %s: %s\n", arguments[optind], strerror(errno));
        return 1;
    }
    return 0;
}
