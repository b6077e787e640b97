#if defined __arm__ && !defined __thumb__
#error "this side must be Thumb code"
#endif

typedef int Function(int);
int leaf(int), calls(int, Function *), jumps(int), jumps_through(int, Function *);
Function *address_of_hidden(void);

int thumb_double(int x) { return 2 * x; }
__attribute__((visibility("hidden"))) int thumb_hidden(int x) { return leaf(x); }

int main(void) {
  return !(leaf(1) == 2 && calls(3, thumb_double) == 13 && calls(3, leaf) == 8 && jumps(4) == 8 &&
           jumps_through(5, thumb_double) == 10 && address_of_hidden() == thumb_hidden && address_of_hidden()(6) == 7);
}
