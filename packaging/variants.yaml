c_compiler: [gcc]
cxx_compiler: [gxx]
c_stdlib: [sysroot]
# Rocky Linux 8 has this glibc.
c_stdlib_version: ["2.28"]
