#include "cli/Commands.h"

int main(int argc, char **argv) { return tenuis::cli::main(argc, argv); }
