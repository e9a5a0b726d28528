#ifndef GPULAP_OS_WINDOWS_FNMATCH_H
#define GPULAP_OS_WINDOWS_FNMATCH_H

#define FNM_CASEFOLD 1

/* It knows *, ? and one range in brackets, of bytes. */
#define fnmatch gpulap_posix_fnmatch
int fnmatch(const char *pattern, const char *text, int flags);

#endif
