// The text of the C header that goes with an object file.
#pragma once

#include "invoke/Prebuilt.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tenuis {

/// Whether C and C++ both let a function of the user's have this name.
bool isCName(llvm::StringRef name);

/// `built` has the format in which the code builds each result.
std::string kernelHeader(const std::string &symbol, const notation::Program &program,
                         const Contract &contract, llvm::ArrayRef<Encoding> built,
                         const std::string &cpu);

/// Declares the functions that take and give only numbers and pointers, and names the others.
std::string moduleHeader(llvm::ArrayRef<mlir::FunctionOpInterface> functions,
                         const std::string &cpu);

} // namespace tenuis
