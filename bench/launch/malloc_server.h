/* Which file serves malloc in this process? Linkers drop libraries, loaders pass over them and
 * other mallocs win, all without a word. Workers and whole programs both ask the loader. */
#pragma once

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>

/* `passes_on` says that the executable has a malloc that only passes each call on. */
static inline const char *malloc_server(bool passes_on)
{
    Dl_info server = {.dli_fname = "an unknown library"};
    ElfW(Sym) *symbol = NULL;
    dladdr1(dlsym(RTLD_DEFAULT, "malloc"), &server, (void **)&symbol, RTLD_DL_SYMENT);
    /* An executable at a fixed address may hold a stub that stands for the library's function. */
    if (passes_on || (symbol && symbol->st_shndx == SHN_UNDEF))
        dladdr(dlsym(RTLD_NEXT, "malloc"), &server);
    return server.dli_fname;
}
