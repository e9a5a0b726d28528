#include "inject/cuda/imports.h"

#include "os/library.h"

#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_IMPORTS = 32
};

typedef struct import {
    char *object;
    uintptr_t slot; /* in its global offset table */
    bool is_read_only;
} import;

typedef struct search {
    const char *name;
    uintptr_t page_mask;
import found[MAX_IMPORTS];
    size_t count;
} search;

static const Elf64_Phdr *segment_of(const struct dl_phdr_info *object, uint32_t type)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type == type) {
            return &object->dlpi_phdr[i];
        }
    }
    return NULL;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *object, int64_t tag)
{
    const Elf64_Phdr *segment = segment_of(object, PT_DYNAMIC);
    const Elf64_Dyn *entry = segment ? (const Elf64_Dyn *)(object->dlpi_addr + segment->p_vaddr) : NULL;
    while (entry && entry->d_tag != DT_NULL && entry->d_tag != tag) {
        entry++;
    }
    return entry && entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* glibc has already added the load address, except in the vDSO. */
static const void *dynamic_table(const struct dl_phdr_info *object, int64_t tag)
{
    uintptr_t address = dynamic_value(object, tag);
    return (const void *)(address && address < object->dlpi_addr ? object->dlpi_addr + address : address);
}

/* The loader protects only the whole pages of the segment. */
static bool is_read_only(const search *wanted, const struct dl_phdr_info *object, uintptr_t slot)
{
    const Elf64_Phdr *segment = segment_of(object, PT_GNU_RELRO);
    uintptr_t begin = segment ? object->dlpi_addr + segment->p_vaddr : 0;
    return segment && slot >= (begin & wanted->page_mask) && slot < ((begin + segment->p_memsz) & wanted->page_mask);
}

static void search_table(search *wanted, const struct dl_phdr_info *object, int64_t table_tag, int64_t size_tag,
                         size_t first)
{
    const Elf64_Rela *relocations = dynamic_table(object, table_tag);
    const Elf64_Sym *symbols = dynamic_table(object, DT_SYMTAB);
    const char *names = dynamic_table(object, DT_STRTAB);
    size_t count = relocations && symbols && names ? dynamic_value(object, size_tag) / sizeof *relocations : 0;
    for (size_t i = first; i < count && wanted->count < MAX_IMPORTS; i++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        uint64_t type = ELF64_R_TYPE(relocations[i].r_info);
        bool is_slot = type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_AARCH64_JUMP_SLOT ||
                       type == R_AARCH64_GLOB_DAT;
        if (is_slot && symbol->st_shndx == SHN_UNDEF && strcmp(names + symbol->st_name, wanted->name) == 0) {
            uintptr_t slot = object->dlpi_addr + relocations[i].r_offset;
            wanted->found[wanted->count++] =
                (import){strdup(object->dlpi_name), slot, is_read_only(wanted, object, slot)};
        }
    }
}

static int search_object(struct dl_phdr_info *object, size_t size_bytes, void *user)
{
    (void)size_bytes;
    search_table(user, object, DT_JMPREL, DT_PLTRELSZ, 0);
    /* Most of this table names no symbol, and comes first. */
    search_table(user, object, DT_RELA, DT_RELASZ, dynamic_value(object, DT_RELACOUNT));
    return 0;
}

static void replace(const search *wanted, const import *found, gpulap_any_function *replacement)
{
    void *page = (void *)(found->slot & wanted->page_mask);
    if (found->is_read_only && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0) {
        return;
    }
    atomic_store((_Atomic(gpulap_any_function *) *)found->slot, replacement);
    if (found->is_read_only) {
        mprotect(page, 1, PROT_READ);
    }
}

void gpulap_imports_redirect(const char *name, gpulap_any_function *original, gpulap_any_function *replacement)
{
    search wanted = {.name = name, .page_mask = ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1)};
    dl_iterate_phdr(search_object, &wanted);
    for (const import *found = wanted.found; found < wanted.found + wanted.count; found++) {
        /* This also waits for an object that another thread is still loading. */
        void *object = found->object ? dlopen(*found->object ? found->object : NULL, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        gpulap_any_function *linked = NULL;
        if (object && gpulap_os_find_function(object, name, &linked) && linked == original) {
            replace(&wanted, found, replacement);
        }
        if (object) {
            dlclose(object);
        }
        free(found->object);
    }
}
