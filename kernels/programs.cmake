# The OpenCL programs, each with the folders whose kernels it has beside those of scheduler. A run compiles only the
# programs that it uses, so each takes the folders that are used together.
kernel_program(dem solvers/dem world)
kernel_program(sph solvers/sph coupling world)
kernel_program(solids solvers/rigid solvers/cloth)
kernel_program(mpm solvers/mpm world)
kernel_program(geometry geometry/collide geometry/search plan)
kernel_program(arms plan/arm)
kernel_program(probes engine)

# The files whose kernels also have a form with sixteen lanes: see scheduler/wide_kernels.hpp. They may include no other
# kernels.
wide_program(dem solvers/dem/integrate.cl solvers/dem/pair_contacts.cl solvers/dem/pair_search.cl)
wide_program(sph solvers/sph/pairs.cl)
wide_program(mpm solvers/mpm/advance.cl solvers/mpm/grid.cl solvers/mpm/scatter.cl)
wide_program(limits scheduler/limits.cl)
