/* Applies a pipeline's specialization constants to a parsed module. */
#include "capture/hash.h"
#include "capture/ticks.h"
#include "reflect/spirv_module.h"

#include <stdlib.h>
#include <string.h>

typedef struct value {
    uint64_t bits; /* zero above the node's width */
    int64_t as_signed;
    bool is_known;
} value;

static const value unknown;

static value known(uint64_t bits)
{
    return (value){.bits = bits, .is_known = true};
}

/* NULL if the entry points outside the data. */
static const uint8_t *constant_bytes(const gpulap_spirv_specialization *specialization,
                                     const gpulap_spirv_constant *constant)
{
    bool is_inside = specialization->data && constant->offset_bytes <= specialization->data_bytes &&
                     constant->size_bytes <= specialization->data_bytes - constant->offset_bytes;
    return is_inside ? (const uint8_t *)specialization->data + constant->offset_bytes : NULL;
}

static uint32_t constant_count(const gpulap_spirv_specialization *specialization)
{
    return specialization && specialization->constants ? specialization->constant_count : 0;
}

uint64_t gpulap_spirv_specialization_hash(const gpulap_spirv_specialization *specialization)
{
    uint32_t count = constant_count(specialization);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        const gpulap_spirv_constant *constant = &specialization->constants[i];
        const uint8_t *bytes = constant_bytes(specialization, constant);
        /* Small seeds that differ in a few bits can cancel against values that do, so the id is hashed first. */
        uint64_t seed = gpulap_hash(&constant->id, sizeof constant->id, 0);
        sum += bytes ? gpulap_hash(bytes, constant->size_bytes, seed) : seed;
    }
    return count && !sum ? 1 : sum;
}

static value load(const uint8_t *bytes, size_t size_bytes)
{
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } copy = {.u64 = 0};
    if (!bytes || size_bytes > sizeof copy) {
        return unknown;
    }
    memcpy(&copy, bytes, size_bytes);
    switch (size_bytes) {
    case sizeof copy.u8:
        return known(copy.u8);
    case sizeof copy.u16:
        return known(copy.u16);
    case sizeof copy.u32:
        return known(copy.u32);
    case sizeof copy.u64:
        return known(copy.u64);
    default:
        return unknown;
    }
}

static value specialize(const gpulap_spirv_node *node, const gpulap_spirv_specialization *specialization)
{
    for (uint32_t i = 0; i < constant_count(specialization); i++) {
        const gpulap_spirv_constant *constant = &specialization->constants[i];
        if (constant->id == node->spec_id) {
            value given = load(constant_bytes(specialization, constant), constant->size_bytes);
            given.bits = node->width_bits == 1 ? given.bits != 0 : given.bits;
            return given;
        }
    }
    return known(node->value);
}

static value divide(uint32_t opcode, value a, value b)
{
    if (!b.bits) {
        return unknown;
    }
    if (opcode == SpvOpUDiv || opcode == SpvOpUMod) {
        return known(opcode == SpvOpUDiv ? a.bits / b.bits : a.bits % b.bits);
    }
    if (b.as_signed == 0 || (a.as_signed == INT64_MIN && b.as_signed == -1)) {
        return unknown;
    }
    if (opcode == SpvOpSDiv) {
        return known((uint64_t)(a.as_signed / b.as_signed));
    }
    int64_t remainder = a.as_signed % b.as_signed;
    bool needs_divisors_sign = opcode == SpvOpSMod && remainder && (remainder < 0) != (b.as_signed < 0);
    return known((uint64_t)(needs_divisors_sign ? remainder + b.as_signed : remainder));
}

static value shift(const gpulap_spirv_node *node, value a, value b)
{
    if (b.bits >= node->width_bits) {
        return unknown;
    }
    if (node->opcode == SpvOpShiftLeftLogical) {
        return known(a.bits << b.bits);
    }
    bool fills_with_ones = node->opcode == SpvOpShiftRightArithmetic && a.as_signed < 0;
    return known(fills_with_ones ? ~(~(uint64_t)a.as_signed >> b.bits) : a.bits >> b.bits);
}

static value compare(uint32_t opcode, value a, value b)
{
    switch (opcode) {
    case SpvOpIEqual:
    case SpvOpLogicalEqual:
        return known(a.bits == b.bits);
    case SpvOpINotEqual:
    case SpvOpLogicalNotEqual:
        return known(a.bits != b.bits);
    case SpvOpULessThan:
        return known(a.bits < b.bits);
    case SpvOpULessThanEqual:
        return known(a.bits <= b.bits);
    case SpvOpUGreaterThan:
        return known(a.bits > b.bits);
    case SpvOpUGreaterThanEqual:
        return known(a.bits >= b.bits);
    case SpvOpSLessThan:
        return known(a.as_signed < b.as_signed);
    case SpvOpSLessThanEqual:
        return known(a.as_signed <= b.as_signed);
    case SpvOpSGreaterThan:
        return known(a.as_signed > b.as_signed);
    case SpvOpSGreaterThanEqual:
        return known(a.as_signed >= b.as_signed);
    default:
        return unknown;
    }
}

static value apply_binary(const gpulap_spirv_node *node, value a, value b)
{
    switch (node->opcode) {
    case SpvOpIAdd:
        return known(a.bits + b.bits);
    case SpvOpISub:
        return known(a.bits - b.bits);
    case SpvOpIMul:
        return known(a.bits * b.bits);
    case SpvOpUDiv:
    case SpvOpUMod:
    case SpvOpSDiv:
    case SpvOpSRem:
    case SpvOpSMod:
        return divide(node->opcode, a, b);
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return shift(node, a, b);
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:
        return known(a.bits & b.bits);
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:
        return known(a.bits | b.bits);
    case SpvOpBitwiseXor:
        return known(a.bits ^ b.bits);
    default:
        return compare(node->opcode, a, b);
    }
}

static value apply(const gpulap_spirv_node *node, const value *values)
{
    value a = values[node->operands[0]];
    value b = values[node->operands[1]];
    if (!a.is_known) {
        return unknown;
    }
    switch (node->opcode) {
    case SpvOpSelect:
        return a.bits ? b : values[node->operands[2]];
    case SpvOpUConvert:
        return a;
    case SpvOpSConvert:
        return known((uint64_t)a.as_signed);
    case SpvOpSNegate:
        return known(0 - a.bits);
    case SpvOpNot:
    case SpvOpLogicalNot:
        return known(~a.bits);
    default:
        return b.is_known ? apply_binary(node, a, b) : unknown;
    }
}

static void evaluate(const gpulap_spirv *module, const gpulap_spirv_specialization *specialization, value *values)
{
    for (uint32_t i = 1; i < module->node_count; i++) {
        const gpulap_spirv_node *node = &module->nodes[i];
        value result = known(node->value);
        if (node->opcode == SpvOpSpecConstant) {
            result = specialize(node, specialization);
        } else if (node->opcode != SpvOpConstant) {
            result = apply(node, values);
        }
        /* Integers of the node's width wrap just as counters do. */
        result.bits &= gpulap_ticks_mask(node->width_bits);
        result.as_signed = gpulap_ticks_between(0, result.bits, node->width_bits);
        values[i] = result;
    }
}

static const gpulap_spirv_entry *find_entry(const gpulap_spirv *module, const char *name, gpulap_spirv_stage stage)
{
    for (uint32_t i = 0; i < module->entry_count; i++) {
        if (module->entries[i].stage == stage && strcmp(module->entries[i].name, name) == 0) {
            return &module->entries[i];
        }
    }
    return NULL;
}

bool gpulap_spirv_workgroup_size(const gpulap_spirv *module, const char *entry_point, gpulap_spirv_stage stage,
                                 const gpulap_spirv_specialization *specialization, uint32_t size[3])
{
    const gpulap_spirv_entry *entry = module && entry_point ? find_entry(module, entry_point, stage) : NULL;
    value *values = entry ? calloc(module->node_count, sizeof *values) : NULL;
    bool is_known = values != NULL;
    if (values) {
        evaluate(module, specialization, values);
    }
    for (int axis = 0; axis < 3 && is_known; axis++) {
        value extent = values[entry->size_nodes[axis]];
        is_known = extent.is_known && extent.bits > 0 && extent.bits <= INT32_MAX;
        size[axis] = (uint32_t)extent.bits;
    }
    free(values);
    if (!is_known) {
        memset(size, 0, 3 * sizeof *size);
    }
    return is_known;
}
