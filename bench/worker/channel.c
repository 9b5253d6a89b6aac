#include "worker/worker.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Every message is smaller than PIPE_BUF, so it arrives whole or not at all. */
Request worker_receive(void)
{
    Request request;
    if (read(REQUEST_FD, &request, sizeof request) != sizeof request)
        _exit(EXIT_SUCCESS);
    return request;
}

void worker_send(const void *message, size_t bytes)
{
    if (write(REPLY_FD, message, bytes) != (ssize_t)bytes)
        _exit(EXIT_FAILURE);
}

void reply_add(Reply *reply, const char *format, ...)
{
    size_t used = strlen(reply->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reply->text + used, sizeof reply->text - used, format, arguments);
    va_end(arguments);
    strncat(reply->text, "\n", sizeof reply->text - strlen(reply->text) - 1);
}

void reply_add_metric(Reply *reply, const char *name, int64_t part, int64_t whole)
{
    reply_add(reply, "%s=%" PRId64 "/%" PRId64, name, part, whole);
}
