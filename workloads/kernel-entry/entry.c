/* Repeats one way into the kernel for a set time, and prints how often.
 *
 *   entry SECONDS syscall | context-switch | page-fault | sweep KIB
 */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CACHE_LINE = 64, FAULT_PAGES = 512 };

static volatile sig_atomic_t done;
static double seconds, began;
static size_t page;

static void need(int holds, const char *what)
{
    if (!holds) {
        perror(what);
        exit(1);
    }
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static void ring(int signal) { done = signal; }

/* The host's counters are read here, so that setting up is not charged to the events. */
static void counters(const char *command)
{
    if (getenv("COUNTERS"))
        need(system(command) == 0, command);
}

/* A timer ends the loop: asking for the time can itself be a system call. */
static void begin(void)
{
    struct sigaction action = {.sa_handler = ring, .sa_flags = SA_RESTART};
    struct itimerval timer = {.it_value = {(time_t)seconds, (long)(seconds * 1e6) % 1000000}};
    counters("$COUNTERS >\"$BEFORE\"");
    need(sigaction(SIGALRM, &action, NULL) == 0, "sigaction");
    began = now();
    need(setitimer(ITIMER_REAL, &timer, NULL) == 0, "setitimer");
}

static void end(unsigned long events)
{
    double took = now() - began;
    counters("$COUNTERS >\"$AFTER\"");
    printf("{\"events\": %lu, \"seconds\": %.6f, \"rate\": %.3f}\n", events, took, events / took);
}

/* Small pages, so that each takes a TLB entry and a fault of its own. */
static volatile char *map(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    need(memory != MAP_FAILED, "mmap");
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    return memory;
}

/* One read from each page, then one system call. The reads are staggered over the cache's sets. */
static void sweep(size_t bytes)
{
    size_t pages = (bytes + page - 1) / page;
    volatile char *memory = map(pages * page + page);
    unsigned long events = 0;
    for (size_t n = 0; n < pages; n++)
        memory[n * page] = 1;
    for (begin(); !done; events++) {
        for (size_t n = 0; n < pages; n++)
            (void)memory[n * page + (n * CACHE_LINE & (page - 1))];
        syscall(SYS_getppid);
    }
    end(events);
}

static void page_fault(void)
{
    volatile char *memory = map(FAULT_PAGES * page);
    unsigned long events = 0;
    for (begin(); !done; events += FAULT_PAGES) {
        for (size_t n = 0; n < FAULT_PAGES; n++)
            memory[n * page] = 1;
        need(madvise((void *)memory, FAULT_PAGES * page, MADV_DONTNEED) == 0, "madvise");
    }
    end(events);
}

/* Two processes on one CPU pass a byte to and fro: each switch comes with one write and one read. */
static void context_switch(void)
{
    int there[2], back[2];
    char byte = 0;
    unsigned long events = 0;
    need(pipe(there) == 0 && pipe(back) == 0, "pipe");
    pid_t child = fork();
    need(child >= 0, "fork");
    if (child == 0) {
        close(there[1]);
        while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
            ;
        _exit(0);
    }
    close(back[1]);
    for (begin(); !done; events += 2)
        need(write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1, "pipe");
    end(events);
    close(there[1]);
    waitpid(child, NULL, 0);
}

/* The last CPU that we may use, the same in every boot. The first tends to take the interrupts. */
static void pin(void)
{
    cpu_set_t cpus;
    int last = CPU_SETSIZE - 1;
    need(sched_getaffinity(0, sizeof cpus, &cpus) == 0, "sched_getaffinity");
    while (!CPU_ISSET(last, &cpus))
        last--;
    CPU_ZERO(&cpus);
    CPU_SET(last, &cpus);
    need(sched_setaffinity(0, sizeof cpus, &cpus) == 0, "sched_setaffinity");
}

int main(int count, char **words)
{
    const char *mode = count > 2 && (seconds = atof(words[1])) >= 0.001 ? words[2] : "";
    page = sysconf(_SC_PAGESIZE);
    pin();
    if (!strcmp(mode, "syscall"))
        sweep(0);
    else if (!strcmp(mode, "context-switch"))
        context_switch();
    else if (!strcmp(mode, "page-fault"))
        page_fault();
    else if (!strcmp(mode, "sweep") && count == 4)
        sweep(strtoul(words[3], NULL, 10) * 1024);
    else
        return fputs("usage: entry SECONDS syscall | context-switch | page-fault | sweep KIB\n", stderr), 2;
    return 0;
}
