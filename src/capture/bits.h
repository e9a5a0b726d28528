/* The bit-packed numbers of a run. Each takes about as many bits as the recent ones of its column needed. */
#ifndef GPULAP_CAPTURE_BITS_H
#define GPULAP_CAPTURE_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Buffers need this much room after their last bit: bounds are checked once an event, and words move whole. */
#define GPULAP_BITS_SLACK_BYTES 128
/* What one load or store can move, wherever in a byte it starts. */
#define GPULAP_WORD_BITS 56
/* Called several times a span. Only when inlined do the position and the partial byte stay in registers. */
#define GPULAP_HOT static inline __attribute__((always_inline))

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
    return 63 - (unsigned)__builtin_clzll(value | 1) + (value != 0);
}

/* `count` is below 64. */
static inline uint64_t gpulap_low_bits(uint64_t value, unsigned count)
{
    return value & (((uint64_t)1 << (count & 63)) - 1);
}

/* Grows at once, so that a column starts cheaply, and shrinks by halves. */
static inline unsigned gpulap_next_width(unsigned width, unsigned length)
{
    unsigned halfway = (width + length) / 2;
    return length > halfway ? length : halfway;
}

/* At most GPULAP_WORD_BITS. */
GPULAP_HOT void gpulap_bits_put(gpulap_bit_writer *bits, uint64_t value, unsigned count)
{
    unsigned used = bits->position_bits % 8;
    uint64_t word = bits->partial_byte | gpulap_low_bits(value, count) << used;
    uint64_t stored = gpulap_little_endian(word);
    memcpy(bits->bytes + bits->position_bits / 8, &stored, sizeof stored);
    bits->partial_byte = word >> ((used + count) & 56);
    bits->position_bits += count;
}

/* How many bits the value has beyond `width`, in Elias's gamma code, and then its bits. */
GPULAP_HOT void gpulap_bits_put_number(gpulap_bit_writer *bits, uint64_t value, unsigned width)
{
    unsigned length = gpulap_bit_length(value);
    unsigned is_wider = length > width;
    unsigned code = is_wider ? length - width + 1 : 1;
    unsigned zeros = gpulap_bit_length(code / 2);
    uint64_t prefix = gpulap_low_bits(code << 1 | 1, zeros + 1) << zeros;
    unsigned prefix_count = 2 * zeros + 1;
    unsigned count = is_wider ? length - 1 : width;
    if (prefix_count + count <= GPULAP_WORD_BITS) {
        gpulap_bits_put(bits, prefix | value << prefix_count, prefix_count + count);
    } else {
        gpulap_bits_put(bits, prefix, prefix_count);
        gpulap_bits_put(bits, value, 32);
        gpulap_bits_put(bits, value >> 32, count - 32);
    }
}

GPULAP_HOT uint64_t gpulap_bits_peek(const gpulap_bit_reader *bits, unsigned skipped_count)
{
    size_t position_bits = bits->position_bits + skipped_count;
    uint64_t word;
    memcpy(&word, bits->bytes + position_bits / 8, sizeof word);
    return gpulap_little_endian(word) >> position_bits % 8;
}

/* Whether a number is wider than its column is a coin toss, so that is settled by arithmetic and not by a branch. */
GPULAP_HOT uint64_t gpulap_bits_get_number(gpulap_bit_reader *bits, unsigned width)
{
    uint64_t word = gpulap_bits_peek(bits, 0);
    unsigned zeros = (unsigned)__builtin_ctzll(word | 1U << 7);
    unsigned code = 1U << zeros | (unsigned)gpulap_low_bits(word >> (zeros + 1), zeros);
    unsigned is_wider = code > 1;
    unsigned prefix_count = 2 * zeros + 1;
    unsigned count = width + code - 1 - is_wider;
    uint64_t value;
    if (prefix_count + count <= GPULAP_WORD_BITS) {
        value = gpulap_low_bits(word >> prefix_count, count);
    } else if (count + is_wider <= 64) {
        value = gpulap_low_bits(gpulap_bits_peek(bits, prefix_count), 32) |
                gpulap_low_bits(gpulap_bits_peek(bits, prefix_count + 32), count - 32) << 32;
    } else {
        bits->is_invalid = true;
        return 0;
    }
    bits->position_bits += prefix_count + count;
    return value | (uint64_t)is_wider << (count & 63);
}

/* The same, for a number that is nearly always zero. */
GPULAP_HOT uint64_t gpulap_bits_get_rare(gpulap_bit_reader *bits)
{
    if (gpulap_bits_peek(bits, 0) & 1) {
        bits->position_bits++;
        return 0;
    }
    return gpulap_bits_get_number(bits, 0);
}

#endif
