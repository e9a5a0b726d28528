/* The bit-packed numbers of a run. Each takes about as many bits as the recent ones of its column needed. */
#ifndef GPULAP_CAPTURE_BITS_H
#define GPULAP_CAPTURE_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Buffers need this much room after their last bit: bounds are checked once an event, and words move whole. */
#define GPULAP_BITS_SLACK_BYTES 128

typedef struct gpulap_bit_writer {
    uint8_t *bytes;
    size_t position_bits;
    uint64_t partial_byte;
} gpulap_bit_writer;

typedef struct gpulap_bit_reader {
    const uint8_t *bytes;
    size_t position_bits;
    bool is_invalid;
} gpulap_bit_reader;

static inline uint64_t gpulap_little_endian(uint64_t word)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    return __builtin_bswap64(word);
#else
    return word;
#endif
}

static inline unsigned gpulap_bit_length(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* `count` is below 64. */
static inline uint64_t gpulap_low_bits(uint64_t value, unsigned count)
{
    return value & (((uint64_t)1 << (count & 63)) - 1);
}

/* Grows at once, so that a column starts cheaply, and shrinks by halves. */
static inline uint8_t gpulap_next_width(unsigned width, unsigned length)
{
    return (uint8_t)(length > width ? length : (width + length) / 2);
}

/* At most 56 bits. */
static inline void gpulap_bits_put_short(gpulap_bit_writer *bits, uint64_t value, unsigned count)
{
    unsigned used = bits->position_bits % 8;
    uint64_t word = bits->partial_byte | gpulap_low_bits(value, count) << used;
    uint64_t stored = gpulap_little_endian(word);
    memcpy(bits->bytes + bits->position_bits / 8, &stored, sizeof stored);
    bits->partial_byte = word >> ((used + count) & 56);
    bits->position_bits += count;
}

static inline void gpulap_bits_put(gpulap_bit_writer *bits, uint64_t value, unsigned count)
{
    if (count > 56) {
        gpulap_bits_put_short(bits, value, 32);
        value >>= 32;
        count -= 32;
    }
    gpulap_bits_put_short(bits, value, count);
}

/* At least 57 bits. */
static inline uint64_t gpulap_bits_peek(const gpulap_bit_reader *bits)
{
    uint64_t word;
    memcpy(&word, bits->bytes + bits->position_bits / 8, sizeof word);
    return gpulap_little_endian(word) >> bits->position_bits % 8;
}

static inline uint64_t gpulap_bits_get(gpulap_bit_reader *bits, unsigned count)
{
    unsigned low_count = count > 56 ? 32 : count;
    uint64_t value = gpulap_low_bits(gpulap_bits_peek(bits), low_count);
    bits->position_bits += low_count;
    if (count > 56) {
        value |= gpulap_low_bits(gpulap_bits_peek(bits), count - 32) << 32;
        bits->position_bits += count - 32;
    }
    return value;
}

/* How many bits the value has beyond `width`, in Elias's gamma code, and then its bits. */
static inline void gpulap_bits_put_number(gpulap_bit_writer *bits, uint64_t value, unsigned width)
{
    unsigned length = gpulap_bit_length(value);
    if (length <= width) {
        gpulap_bits_put_short(bits, 1, 1);
        gpulap_bits_put(bits, value, width);
        return;
    }
    unsigned code = length - width + 1;
    unsigned zeros = gpulap_bit_length(code / 2);
    gpulap_bits_put_short(bits, (uint64_t)(code << 1 | 1) << zeros, 2 * zeros + 1);
    gpulap_bits_put(bits, value, length - 1);
}

static inline uint64_t gpulap_bits_get_number(gpulap_bit_reader *bits, unsigned width)
{
    uint64_t word = gpulap_bits_peek(bits);
    if (word & 1) {
        bits->position_bits++;
        return gpulap_bits_get(bits, width);
    }
    unsigned zeros = (unsigned)__builtin_ctzll(word | 1U << 7);
    unsigned code = 1U << zeros | (unsigned)gpulap_low_bits(word >> (zeros + 1), zeros);
    unsigned top_bit = width + code - 2;
    if (top_bit > 63) {
        bits->is_invalid = true;
        return 0;
    }
    bits->position_bits += 2 * zeros + 1;
    return (uint64_t)1 << top_bit | gpulap_bits_get(bits, top_bit);
}

#endif
