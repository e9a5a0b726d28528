#include "names.h"

#ifndef GPULAP_DISABLED

/* The length of the UTF-8 character of several bytes that starts here, or 0 if there is none. */
static size_t character_bytes(const unsigned char *text)
{
    size_t length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    uint32_t code = text[0] & 0xffU >> (length + 1);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3fU);
    }
    static const uint32_t least[] = {0x80, 0x800, 0x10000};
    bool is_valid = text[0] >= 0xc0 && text[0] < 0xf8 && code >= least[length - 2] && code <= 0x10ffff &&
                    (code < 0xd800 || code > 0xdfff);
    return is_valid ? length : 0;
}

/* As much of the name as is UTF-8: wgpu aborts on anything else. */
static size_t label_bytes(const char *name)
{
    const unsigned char *text = (const unsigned char *)name;
    size_t length = 0;
    for (size_t step = 1; step; length += step) {
        while (text[length] - 1U < 0x7f) {
            length++;
        }
        step = text[length] ? character_bytes(&text[length]) : 0;
    }
    return length;
}

void gpulap_wgpu_learn_name(const gpulap_wgpu *recorder, gpulap_wgpu_name *name, const gpulap_scope_desc *desc)
{
    const char *text = desc->name ? desc->name : "";
    name->site = gpulap_site_of_scope(recorder->session, desc, GPULAP_KIND_SCOPE, GPULAP_WGPU_API_NAME);
    name->file = desc->file;
    name->line = desc->line;
    name->label_bytes = label_bytes(text);
    bool fits = strlen(text) < sizeof name->text;
    name->attach_count = fits ? recorder->attach_count : 0;
    gpulap_wgpu_text(GPULAP_WGPU_LABEL(text), name->text, sizeof name->text);
}

#endif
