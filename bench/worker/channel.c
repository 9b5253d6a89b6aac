#include "worker/worker.h"

#include <stdlib.h>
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
