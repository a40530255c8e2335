# The OpenCL programs, each with the folders whose kernels it has beside those of scheduler. A run compiles only the
# programs that it uses, so each takes the folders that are used together.
kernel_program(dem solvers/dem world)
kernel_program(sph solvers/sph coupling world)
kernel_program(solids solvers/rigid solvers/cloth)
kernel_program(mpm solvers/mpm)
kernel_program(geometry geometry/collide geometry/search plan)
kernel_program(probes engine)
