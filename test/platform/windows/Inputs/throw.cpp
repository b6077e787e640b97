extern "C" void RaiseException(unsigned long code, unsigned long flags, unsigned long count, const void *arguments);
extern "C" void throw_now() { throw 7; }
extern "C" void raise_now() { RaiseException(77, 0, 0, nullptr); }
