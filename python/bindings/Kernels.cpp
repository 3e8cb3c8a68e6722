// `Kernel`. A call views its operands in place, so that a small one costs about a microsecond.

#include "NumPy.h"
#include "engine/Evaluator.h"
#include "format/Fail.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

namespace tenuis::python {
namespace {

std::optional<Scalar> plainNumber(nb::handle object) {
  PyObject *number = object.ptr();
  if (PyBool_Check(number))
    return Scalar::of(number == Py_True);
  if (PyFloat_CheckExact(number))
    return Scalar::of(PyFloat_AsDouble(number));
  if (PyComplex_CheckExact(number))
    return Scalar::of(std::complex(PyComplex_RealAsDouble(number), PyComplex_ImagAsDouble(number)));
  if (!PyLong_CheckExact(number))
    return std::nullopt;
  if (int64_t value = 0; nb::try_cast(object, value))
    return Scalar::of(value);
  if (uint64_t value = 0; nb::try_cast(object, value))
    return Scalar::of(value);
  return Scalar::of(nb::cast<double>(nb::float_(object)));
}

/// One operand or output. `adapt(name, object)` turns any other object into an array or a handle.
struct Argument {
  Argument(const std::string &name, nb::handle given, nb::handle adapt)
      : object(nb::borrow(given)) {
    if (take())
      return;
    PyObject *adapted = nullptr;
    sleepingIfPythonExits(
        [&] { adapted = PyObject_CallFunction(adapt.ptr(), "sO", name.c_str(), given.ptr()); });
    if (!adapted)
      throw nb::python_error();
    object = nb::steal(adapted);
    if (!take())
      fail(Error::Kind::Internal, "'", name, "' was not adapted");
  }

  bool take() {
    view = viewOf(object);
    if (view)
      return true;
    if (nb::isinstance<Tensor>(object))
      return (tensor = nb::inst_ptr<Tensor>(object)) != nullptr;
    std::optional<Scalar> number = plainNumber(object);
    if (number)
      view = Storage::scalar(*number);
    return isWeak = number.has_value();
  }

  [[nodiscard]] const Storage &storage() const {
    return view ? *view : Access::state(*tensor).storage;
  }
  [[nodiscard]] bool canBeWritten() const {
    return !isWeak && (view ? isWritable(object) : Access::state(*tensor).isWritable);
  }

  nb::object object;
  std::optional<Storage> view;
  const Tensor *tensor = nullptr;
  bool isWeak = false;
};

const Evaluator &evaluatorFor(const Kernel &kernel, const nb::dict &named) {
  return Access::evaluator(kernel).forOperands(
      [&](const std::string &name) { return named.contains(name.c_str()); });
}

/// Visits the name of each of the program's operands and what is given for it, in order.
template <typename Visit>
void forEachOperand(const notation::Program &program, const nb::dict &named, Visit visit) {
  std::span wanted = std::span(program.tensors).first(program.operandCount);
  for (const notation::TensorName &tensor : wanted) {
    PyObject *given = PyDict_GetItemString(named.ptr(), tensor.name.c_str());
    if (!given)
      program.refuseAt(tensor.place, concat("no operand is given for '", tensor.name, "'"));
    visit(tensor.name, given);
  }
  if (named.size() == wanted.size())
    return;
  for (auto [key, value] : named)
    if (auto name = nb::cast<std::string>(key);
        std::ranges::count(wanted, name, &notation::TensorName::name) == 0)
      refuse("the expression has no operand '", name, "'");
}

struct Arguments {
  Arguments(const notation::Program &program, const nb::dict &named, nb::handle adapt) {
    held.reserve(program.operandCount);
    operands.reserve(program.operandCount);
    forEachOperand(program, named, [&](const std::string &name, nb::handle given) {
      const Argument &argument = held.emplace_back(name, given, adapt);
      operands.push_back({&argument.storage(), argument.isWeak});
    });
  }

  [[nodiscard]] OnInterrupt onInterrupt(const Evaluator &evaluator) const {
    return evaluator.isBrief(operands) ? OnInterrupt::Finish : OnInterrupt::Stop;
  }

  std::vector<Argument> held;
  std::vector<Operand> operands;
};

nb::object objectOf(Storage &&result) {
  if (result.rank() == 0)
    return scalarObject({result.type(), result.values().data()});
  if (result.isDense())
    return arrayOver(std::move(result.fields().back()), result.type(), result.shape(),
                     result.strides());
  return nb::cast(Access::wrap(std::move(result)));
}

/// A tuple of the results, with None for those that went into an output.
nb::object runAll(const Evaluator &evaluator, const Arguments &arguments,
                  std::span<ResultSlot> results) {
  unlocked([&] { evaluator.run(arguments.operands, results); }, arguments.onInterrupt(evaluator));
  nb::object objects = nb::steal(PyTuple_New(std::ssize(results)));
  if (!objects.is_valid())
    throw nb::python_error();
  for (Py_ssize_t number = 0; auto &[out, tensor] : results)
    PyTuple_SetItem(objects.ptr(), number++,
                    (out ? nb::none() : objectOf(std::move(*tensor))).release().ptr());
  return objects;
}

nb::object run(const Kernel &kernel, const nb::dict &named, nb::handle adapt) {
  const Evaluator &evaluator = evaluatorFor(kernel, named);
  Arguments arguments(evaluator.program(), named, adapt);
  if (size_t count = evaluator.program().results.size(); count > 1) {
    std::vector<ResultSlot> results(count);
    return runAll(evaluator, arguments, results);
  }
  ResultSlot only;
  unlocked([&] { evaluator.run(arguments.operands, {&only, 1}); },
           arguments.onInterrupt(evaluator));
  return objectOf(std::move(*only.tensor));
}

const Storage &writable(const Argument &out) {
  if (!out.canBeWritten())
    refuse("'out' is read-only");
  return out.storage();
}

void runInto(const Kernel &kernel, const nb::dict &named, nb::handle adapt, nb::handle out) {
  const Evaluator &evaluator = evaluatorFor(kernel, named);
  Arguments arguments(evaluator.program(), named, adapt);
  Argument target("out", out, adapt);
  const Storage &storage = writable(target);
  unlocked([&] { evaluator.runInto(arguments.operands, storage); },
           arguments.onInterrupt(evaluator));
}

nb::object runIntoEach(const Kernel &kernel, const nb::dict &named, nb::handle adapt,
                       const nb::list &outs) {
  const Evaluator &evaluator = evaluatorFor(kernel, named);
  Arguments arguments(evaluator.program(), named, adapt);
  std::vector<Argument> targets;
  targets.reserve(outs.size());
  std::vector<ResultSlot> results(outs.size());
  for (size_t number = 0; number < results.size(); ++number)
    if (nb::object out = outs[number]; !out.is_none())
      results[number].out = &writable(targets.emplace_back("out", out, adapt));
  return runAll(evaluator, arguments, results);
}

std::string explain(const Kernel &kernel, const nb::dict &named, nb::handle adapt) {
  const Evaluator &evaluator = evaluatorFor(kernel, named);
  Arguments arguments(evaluator.program(), named, adapt);
  return unlocked([&] { return evaluator.explain(arguments.operands); });
}

nb::list outline(const Kernel &kernel, const nb::dict &named, nb::handle adapt) {
  const Evaluator &evaluator = evaluatorFor(kernel, named);
  Arguments arguments(evaluator.program(), named, adapt);
  nb::list results;
  for (const Evaluator::Outline &result : evaluator.outline(arguments.operands))
    results.append(nb::make_tuple(result.shape, dtypeObject(result.type), result.encoding.str()));
  return results;
}

nb::list operandNames(const Kernel &kernel) {
  const notation::Program &program = Access::evaluator(kernel).program();
  nb::list names;
  for (const notation::TensorName &tensor : std::span(program.tensors).first(program.operandCount))
    names.append(tensor.name);
  return names;
}

nb::tuple treeOf(const notation::Expr &expr) {
  using Kind = notation::Expr::Kind;
  constexpr std::array kinds{"literal", "access", "index", "call", "reduction", "update", "top"};
  nb::list subscripts, indices, arguments;
  for (const notation::Subscript &subscript : expr.subscripts) {
    nb::list terms;
    for (const auto &[index, coefficient] : subscript.terms)
      terms.append(nb::make_tuple(index.number, coefficient));
    nb::list gathers;
    for (const auto &[argument, coefficient] : subscript.gathers)
      gathers.append(nb::make_tuple(argument, coefficient));
    subscripts.append(nb::make_tuple(terms, subscript.constant, gathers));
  }
  for (const notation::IndexUse &index : expr.indices)
    indices.append(index.number);
  for (const notation::Expr &argument : expr.arguments)
    arguments.append(treeOf(argument));
  nb::object name = expr.kind == Kind::Literal  ? scalarObject(expr.literal).attr("item")()
                    : expr.kind == Kind::Access ? nb::cast(expr.tensor)
                                                : nb::cast(expr.name);
  return nb::make_tuple(kinds[static_cast<size_t>(expr.kind)], name, subscripts, indices,
                        arguments);
}

nb::tuple resolve(const Kernel &kernel, const nb::dict &named) {
  const Evaluator &evaluator = evaluatorFor(kernel, named);
  const notation::Program &program = evaluator.program();
  std::vector<Shape> shapes;
  nb::list names, statements;
  forEachOperand(program, named, [&](const std::string &name, nb::handle shape) {
    names.append(name);
    shapes.push_back(nb::cast<Shape>(shape));
  });
  std::vector<const Shape *> addresses(shapes.size());
  std::ranges::transform(shapes, addresses.begin(), [](const Shape &shape) { return &shape; });
  notation::Sizes sizes = inferSizes(program, addresses, evaluator.options().sizes);
  for (const notation::Statement &statement : program.statements)
    statements.append(nb::make_tuple(treeOf(statement.target), treeOf(statement.value)));
  return nb::make_tuple(names, sizes.indices, statements, program.results);
}

} // namespace

void bindKernels(nb::module_ &module) {
  nb::class_<Kernel>(module, "Kernel")
      .def("run", run)
      .def("run_into", runInto)
      .def("run_into_each", runIntoEach)
      .def("with_formats",
           [](const Kernel &kernel, const std::vector<std::string> &formats) {
             return kernel.with_formats({formats.begin(), formats.end()});
           })
      .def(
          "derived",
          [](const Kernel &kernel, const std::vector<std::string> &operands, bool keepsResults,
             bool givesGradients) {
            return Access::derived(kernel, {operands, keepsResults, givesGradients});
          },
          nb::arg("operands"), nb::arg("results"), nb::arg("gradients"))
      .def("explain", explain)
      .def("outline", outline)
      .def("operand_names", operandNames)
      .def("resolve", resolve);
  module.def("compile", [](const std::string &expression, const std::string &format,
                           const std::map<std::string, int64_t> &sizes, bool distribute) {
    return compile(expression, {format, sizes, distribute});
  });
  module.def("is_function", [](const std::string &name) { return notation::isFunction(name); });
}

} // namespace tenuis::python
