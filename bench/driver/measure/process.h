/* A running worker. Failure sticks: once it has crashed, hung or outgrown its limit, every
 * request returns false at once, so a pass can send several and look only at the end. */
#pragma once

#include "measure/subject.h"
#include "worker/protocol.h"

Limits default_limits(void);

typedef struct {
    GPid pid; /* also of its process group; 0 once it has ended */
    int requests, replies, complaints;
    GString *log; /* the end of its stderr */
    Limits limits;
    Reply reply;   /* the latest */
    char *failure; /* one line, or NULL */
} Process;

/* Starts it at fixed addresses, which make it repeatable, and waits until it is ready. */
Process *process_start(Words *command, Words *environment, Limits limits);
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

bool process_send(Process *process, Request request);
bool process_ask(Process *process, RequestKind kind, int64_t argument);
/* Reads what follows a reply. */
bool process_read(Process *process, void *message, size_t bytes);

/* A value in the latest reply: as text, which is the caller's, or as a number. NULL or NAN if there
 * is none. */
char *reply_text(const Process *process, const char *name);
double reply_number(const Process *process, const char *name);
/* Counts the reply's metrics towards the row's. */
void reply_count_metrics(const Process *process, Row *row);

/* `failure` holds only the last line that it wrote. If there are more, such as an allocator's
 * complaint or a sanitizer's report, this prints them all. */
void process_show_log(const Process *process);

/* Ends it, as failed, if it has ever been over its memory limit. */
bool process_check_memory(Process *process);
