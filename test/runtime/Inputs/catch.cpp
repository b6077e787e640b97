extern "C" void throw_number(int number) { throw number; }

extern "C" int catch_number(int (*function)(int *), int *argument) {
  try {
    return function(argument);
  } catch (int number) {
    return number;
  }
}
