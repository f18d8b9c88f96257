# Fails if the OBJECTS of the instruction set SET offer the linker a symbol that another set, or plain code, could
# offer too. The linker would keep one copy for all, and it might hold instructions that the CPU lacks.

execute_process(COMMAND ${NM} --defined-only --extern-only --portability ${OBJECTS} OUTPUT_VARIABLE listing
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \n]+ [A-Za-z] " symbols "${listing}")

string(LENGTH ${SET} length)
set(own "9sporeling7kernels${length}${SET}")
if(NOT symbols MATCHES "${own}8kKernels")
  message(FATAL_ERROR "${NM} does not show the table of ${SET}:\n${listing}")
endif()

list(FILTER symbols EXCLUDE REGEX "^_ZZ?NK?(${own}|3hwy[0-9]+N_)")
# The compiler's own data, which holds no instructions.
list(FILTER symbols EXCLUDE REGEX "^(DW\\.ref\\.|__odr_asan)")
if(symbols)
  list(JOIN symbols "\n" symbols)
  message(FATAL_ERROR "The kernels of ${SET} define symbols outside their namespace:\n${symbols}")
endif()
