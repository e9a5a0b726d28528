#include "backends/kernel_names.h"

#include "capture/hash.h"
#include "os/library.h"
#include "os/system.h"
#include "os/thread.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WHOLE_ARGUMENTS_BYTES = 24,
    ARGUMENT_DEPTH = 2
};

typedef struct text {
    const char *begin;
    const char *end;
} text;

static char *(*cxa_demangle)(const char *symbol, char *buffer, size_t *size_bytes, int *status);

static void find_demangler(void)
{
    void *runtime = dlopen(GPULAP_OS_CXX_LIBRARY, RTLD_LAZY);
    if (runtime) {
        gpulap_os_find_function(runtime, "__cxa_demangle", &cxa_demangle);
    }
}

static char *demangle(const char *symbol)
{
    static gpulap_once once = GPULAP_ONCE_INITIALIZER;
    gpulap_thread_once(&once, find_demangler);
    return cxa_demangle ? cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
}

static void append(gpulap_kernel_names *names, text part)
{
    size_t length = strlen(names->name);
    snprintf(names->name + length, sizeof names->name - length, "%.*s", (int)(part.end - part.begin), part.begin);
}

static text whole(const char *string)
{
    return (text){string, string + strlen(string)};
}

static bool starts_with(text part, const char *prefix)
{
    return (size_t)(part.end - part.begin) >= strlen(prefix) && strncmp(part.begin, prefix, strlen(prefix)) == 0;
}

static bool is_listed(text word, const char *const *list)
{
    while (*list && !(starts_with(word, *list) && word.begin + strlen(*list) == word.end)) {
        list++;
    }
    return *list != NULL;
}

static bool is_word_part(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

/* The end of the word, the bracketed group or the single character at the start. */
static const char *token_end(text rest)
{
    const char *at = rest.begin;
    if (is_word_part(*at)) {
        while (at < rest.end && is_word_part(*at)) {
            at++;
        }
        return at;
    }
    int angles = 0;
    int others = 0; /* within these, < and > may be operators */
    do {
        others += (strchr("({[", *at) != NULL) - (strchr(")}]", *at) != NULL);
        angles += others == 0 ? (*at == '<') - (*at == '>') : 0;
        at++;
    } while (at < rest.end && (angles > 0 || others > 0));
    return at;
}

typedef struct entity {
    text root; /* the outermost namespace */
    text name; /* the last class or function; empty for a number or a built-in type */
    text arguments;
    text lambdas; /* what follows the name */
} entity;

static entity parse(text rest)
{
    static const char *const keywords[] = {"operator", "const",    "volatile", "restrict", "void",     "bool",
                                           "char",     "short",    "int",      "long",     "signed",   "float",
                                           "double",   "unsigned", "true",     "false",    "decltype", NULL};
    entity found = {0};
    while (rest.begin < rest.end) {
        text token = {rest.begin, token_end(rest)};
        if (is_word_part(*token.begin) && !isdigit((unsigned char)*token.begin) && !is_listed(token, keywords)) {
            found = (entity){found.root.begin ? found.root : token, token, {0}, {token.end, rest.end}};
        } else if (*token.begin == '<' && token.begin == found.name.end && token.end - token.begin > 1) {
            found.arguments = (text){token.begin + 1, token.end - 1};
        }
        rest.begin = token.end;
    }
    return found;
}

static bool mentions_functor(text name)
{
    while (name.begin < name.end && !starts_with(name, "Functor")) {
        name.begin++;
    }
    return name.begin < name.end;
}

/* The first that calls itself a functor, or else the first that is no number, built-in type or library's container. */
static entity telling_argument(text rest)
{
    static const char *const libraries[] = {"std",    "sycl",          "cl", "cuda", "cute", "c10",
                                            "__half", "__nv_bfloat16", NULL};
    entity first = {0};
    const char *begin = rest.begin;
    while (rest.begin < rest.end) {
        bool is_comma = *rest.begin == ',';
        rest.begin = token_end(rest);
        if (is_comma || rest.begin == rest.end) {
            entity argument = parse((text){begin, rest.begin});
            if (argument.name.begin && !is_listed(argument.root, libraries)) {
                if (mentions_functor(argument.name)) {
                    return argument;
                }
                first = first.name.begin ? first : argument;
            }
            begin = rest.begin;
        }
    }
    return first;
}

/* An unnamed SYCL kernel differs from its neighbours only by the numbers of the lambdas that lead to it. */
static void append_lambdas(gpulap_kernel_names *names, text rest)
{
    const char *separator = "::lambda#";
    for (const char *end; rest.begin < rest.end; rest.begin = end) {
        end = token_end(rest);
        if (starts_with(rest, "{lambda") && end[-1] == '}') {
            const char *number = end - 1;
            while (isdigit((unsigned char)number[-1])) {
                number--;
            }
            append(names, whole(separator));
            append(names, (text){number, end - 1});
            separator = ".";
        }
    }
}

static void append_entity(gpulap_kernel_names *names, const entity *found, bool is_type, int depth)
{
    append(names, found->name);
    if (found->arguments.begin) {
        entity argument = telling_argument(found->arguments);
        bool is_followed = argument.name.begin && depth < ARGUMENT_DEPTH;
        if (is_followed || found->arguments.end - found->arguments.begin <= WHOLE_ARGUMENTS_BYTES) {
            append(names, whole("<"));
            if (is_followed) {
                append_entity(names, &argument, is_type, depth + 1);
            } else {
                append(names, found->arguments);
            }
            append(names, whole(">"));
        }
    }
    if (is_type) {
        append_lambdas(names, found->lambdas);
    }
}

/* The runtime refuses symbols of over 1,024 bytes, which template libraries reach. They begin with the qualified name,
 * each part after its length. */
static text leading_name(const char *symbol)
{
    text name = whole(symbol);
    const char *end = name.end;
    const char *at = symbol + strspn(symbol, "_ZTSNL");
    while (isdigit((unsigned char)*at)) {
        char *begin;
        unsigned long length = strtoul(at, &begin, 10);
        if (length == 0 || length > (size_t)(end - begin)) {
            break;
        }
        name = (text){begin, begin + length};
        at = name.end;
    }
    return name;
}

void gpulap_kernel_names_read(const char *symbol, gpulap_kernel_names *names)
{
    bool is_mangled = starts_with(whole(symbol), "_Z");
    bool is_type = starts_with(whole(symbol), "_ZTS");
    char *demangled = is_mangled ? demangle(is_type ? symbol + strlen("_ZTS") : symbol) : NULL;
    names->name[0] = '\0';
    names->full_name = demangled ? demangled : strdup(symbol);
    entity found = demangled ? parse(whole(demangled)) : (entity){0};
    if (found.name.begin) {
        append_entity(names, &found, is_type, 0);
    } else {
        append(names, is_mangled ? leading_name(symbol) : whole(symbol));
    }
    if (names->full_name && strcmp(names->full_name, names->name) == 0) {
        free(names->full_name);
        names->full_name = NULL;
    }
}

const gpulap_site *gpulap_kernel_site(gpulap_session *session, const char *symbol, const gpulap_site_desc *desc)
{
    gpulap_kernel_names names;
    gpulap_kernel_names_read(symbol, &names);
    gpulap_site_desc named = *desc;
    named.name = names.name;
    named.full_name = names.full_name;
    named.code_hash = desc->code_hash ? desc->code_hash : gpulap_hash(symbol, strlen(symbol), 0);
    const gpulap_site *site = gpulap_site_intern(session, &named);
    free(names.full_name);
    return site;
}
