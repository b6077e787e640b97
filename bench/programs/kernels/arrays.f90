! Array expressions and nests of loops. See kernel.h for what a kernel is given.
integer(8) function f64_heat(a, b, c, n) bind(c)
  integer, value :: n
  real(8) :: a(n/64, 64), b(*), c(n/64, 64)
  m = n/64
  c(2:m-1, 2:63) = 0.25d0*(a(1:m-2, 2:63) + a(3:m, 2:63) + a(2:m-1, 1:62) + a(2:m-1, 3:64))
  f64_heat = 0
end
integer(8) function f64_product(a, b, c, n) bind(c)
  integer, value :: n
  real(8) :: a(n/128, n/128), b(n/128, n/128), c(n/128, n/128)
  c = 0
  do j = 1, n/128; do k = 1, n/128; do i = 1, n/128
    c(i, j) = c(i, j) + a(i, k)*b(k, j)
  end do; end do; end do
  f64_product = 0
end
integer(8) function f64_tridiagonal(a, b, c, n) bind(c)
  integer, value :: n
  real(8) :: a(n), b(n), c(n)
  c(1) = b(1)
  do i = 2, n; c(i) = (b(i) - a(i)*c(i-1))/(4 + a(i)); end do
  do i = n - 1, 1, -1; c(i) = c(i) - a(i)*c(i+1)/4; end do
  f64_tridiagonal = 0
end
integer(8) function f32_where(a, b, c, n) bind(c)
  integer, value :: n
  real :: a(n), b(n), c(n)
  c = merge(sqrt(abs(a)), max(a, b)**2, a > 0)
  f32_where = count(a > b)
end
integer(8) function f32_extremes(a, b, c, n) bind(c)
  integer, value :: n
  real :: a(n), b(n), c(n)
  c(1) = maxval(abs(a - b))
  f32_extremes = minloc(a, 1)
end
integer(8) function f32_sections(a, b, c, n) bind(c)
  integer, value :: n
  real :: a(n), b(n), c(n)
  call add(a(1:n:2), b(n/2:1:-1), c(1:n/2))
  f32_sections = 0
contains
  subroutine add(x, y, z)
    real :: x(:), y(:), z(:)
    z = x + 2*y
  end
end
integer(8) function bits_modulo(a, b, c, n) bind(c)
  integer, value :: n
  integer :: a(n), b(n), c(n)
  c = modulo(a, 97) + ishft(b, -20)
  bits_modulo = sum(c)
end
