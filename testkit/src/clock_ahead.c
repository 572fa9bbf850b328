/* Preloaded into a controller, to move its wall clock by SECONDS. The monotonic clock is left alone. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time) {
  int failed = syscall(SYS_clock_gettime, clock, time);
  if (!failed && clock == CLOCK_REALTIME) time->tv_sec += SECONDS;
  return failed;
}
