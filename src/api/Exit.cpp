// Another thread may still be compiling when the process exits, so the static objects of the
// library that holds this file, LLVM's among them, are never destroyed. The linker sends their
// registrations here.

extern "C" int __wrap___cxa_atexit(void (*)(void *), void *, void *) { return 0; }
