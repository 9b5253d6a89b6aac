/* Keeps passwords and tokens out of what is shown and stored. */
#pragma once

/* A copy in which the values of secret-looking names are ***, as in `--token=***`, `--password
 * ***`, `API_KEY=***` and `//user:***@host`. Values found so are remembered, and masked wherever
 * they turn up later, as in a program's last words. */
char *secrets_masked(const char *text);

/* Remembers the value if the name looks secret. Unlike in running text, its end is certain. */
void secrets_note(const char *name, const char *value);
