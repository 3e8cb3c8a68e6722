#include "engine/Export.h"

#include "engine/CHeader.h"
#include "engine/Jit.h"
#include "format/Fail.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/DynamicLibrary.h"

namespace tenuis {

using namespace notation;

namespace {

constexpr llvm::StringLiteral entryName = "tenuis_entry";

void requireFreeName(const std::string &symbol) {
  if (!isCName(symbol))
    refuse("--name '", symbol, "': use a C identifier that is no keyword and is not reserved");
  // The runtime's own calls of that function would reach the kernel instead.
  auto runtime = llvm::sys::DynamicLibrary::getPermanentLibrary(runtimeLibraryPath());
  if (runtime.getAddressOfSymbol(symbol.c_str()))
    refuse("--name '", symbol, "': a system library defines that name; choose another");
}

Contract contractOf(const Signature &signature, const Interface &interface, int64_t largestSize) {
  Contract contract{.largestSize = largestSize,
                    .results = interface.results,
                    .requestedEncodings = signature.resultEncodings};
  for (const OperandType &operand : signature.operands)
    contract.operands.push_back({operand.encoding.value_or(Encoding::dense(operand.shape.size())),
                                 operand.fill.value_or(Scalar(operand.type.element))});
  for (const IndexSize &size : signature.indices)
    contract.sizes.push_back(size.exact);
  return contract;
}

/// The runtime parses the expression again, and has no table of functions of its own.
std::string functionsIn(const Program &program) {
  const std::string &expression = program.text;
  std::string functions = " keep ";
  for (const Statement &statement : program.statements)
    if (statement.recurs && !statement.isDerived)
      functions += concat("=", statement.target.name, " ");
  for (const Derivation &derivation : program.derivations)
    for (const std::string &operand : derivation.operands)
      functions += concat("'", operand, " ");
  auto isWord = [](char letter) { return llvm::isAlnum(letter) || letter == '_'; };
  for (llvm::StringRef rest = expression; !(rest = rest.drop_until(isWord)).empty();
       rest = rest.drop_while(isWord))
    if (std::string word(rest.take_while(isWord)); isFunction(word))
      functions += word + " ";
  return functions;
}

void hideAllBut(llvm::Module &module, const llvm::StringSet<> &kept) {
  for (llvm::GlobalValue &value : module.global_values()) {
    llvm::StringRef name = value.getName();
    name.consume_front("_mlir_ciface_");
    if (!value.isDeclaration() && value.hasExternalLinkage() && !kept.contains(name))
      value.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

/// Adds a `PrebuiltKernel`.
llvm::Constant *addDescription(llvm::Module &module, const Program &program,
                               const Contract &contract) {
  llvm::LLVMContext &context = module.getContext();
  llvm::IRBuilder<> b(context);
  auto global = [&](llvm::Constant *value, bool isConstant = true) {
    return new llvm::GlobalVariable(module, value->getType(), isConstant,
                                    llvm::GlobalValue::PrivateLinkage, value, "tenuis_description");
  };
  auto text = [&](const std::string &letters) {
    return global(llvm::ConstantDataArray::getString(context, letters));
  };
  std::vector<int64_t> words = contract.toWords();
  return global(llvm::ConstantStruct::getAnon({b.getInt64(PrebuiltKernel::currentVersion),
                                               text(program.text), text(functionsIn(program)),
                                               global(llvm::ConstantDataArray::get(context, words)),
                                               module.getFunction(entryName),
                                               llvm::ConstantPointerNull::get(b.getPtrTy())}),
                /*isConstant=*/false);
}

/// Adds a function that hands its operands and its results to one of the runtime's.
void addWrapper(llvm::Module &module, const std::string &symbol, llvm::StringRef runner,
                llvm::Constant *description, const Program &program) {
  llvm::IRBuilder<> b(module.getContext());
  llvm::Type *pointer = b.getPtrTy(), *status = b.getInt32Ty();
  unsigned operandCount = program.operandCount, resultCount = program.results.size();
  std::vector<llvm::Type *> arguments(operandCount + resultCount, pointer);
  auto *wrapper = llvm::Function::Create(llvm::FunctionType::get(status, arguments, false),
                                         llvm::GlobalValue::ExternalLinkage, symbol, module);
  if (wrapper->getName() != symbol)
    refuse("--name '", symbol, "': the kernel uses that name itself; choose another");
  b.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", wrapper));
  auto arrayOfArguments = [&](unsigned first, unsigned count) {
    llvm::Value *array = b.CreateAlloca(pointer, b.getInt32(count));
    for (unsigned number = 0; number < count; ++number)
      b.CreateStore(wrapper->getArg(first + number), b.CreateConstGEP1_32(pointer, array, number));
    return array;
  };
  llvm::Value *operands = arrayOfArguments(0, operandCount);
  llvm::Value *results = resultCount == 1 ? wrapper->getArg(operandCount)
                                          : arrayOfArguments(operandCount, resultCount);
  b.CreateRet(b.CreateCall(module.getOrInsertFunction(runner, status, pointer, pointer, pointer),
                           {description, operands, results}));
}

} // namespace

Exported exportKernel(Compilation &compilation, const Program &program, const Signature &signature,
                      int64_t largestSize, const std::string &symbol) {
  requireFreeName(symbol);
  Interface interface = compilation.translate(program, signature, entryName);
  Contract contract = contractOf(signature, interface, largestSize);
  compilation.sparsify();
  std::string object = compilation.generate(CodeForm::Object, [&](llvm::Module &module) {
    hideAllBut(module, {});
    llvm::Constant *description = addDescription(module, program, contract);
    std::string runner =
        program.results.size() == 1 ? "tenuis_run_prebuilt" : "tenuis_run_prebuilt_all";
    addWrapper(module, symbol, runner, description, program);
    addWrapper(module, symbol + "_into", runner + "_into", description, program);
  });
  return {std::move(object),
          kernelHeader(symbol, program, contract, interface.encodings, compilation.target().cpu())};
}

Exported exportModule(Compilation &compilation) {
  llvm::StringSet<> names;
  std::vector<mlir::FunctionOpInterface> functions;
  for (auto function : compilation.module().getOps<mlir::FunctionOpInterface>())
    if (function.isPublic() && !function.isExternal()) {
      names.insert(function.getName());
      functions.push_back(function);
    }
  std::string header = moduleHeader(functions, compilation.target().cpu());
  compilation.sparsify();
  return {compilation.generate(CodeForm::Object,
                               [&](llvm::Module &module) { hideAllBut(module, names); }),
          std::move(header)};
}

} // namespace tenuis
