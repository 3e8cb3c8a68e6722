#include "io/Hdf5File.h"

#include "format/Fail.h"
#include "format/Limits.h"
#include "io/Arrays.h"
#include "io/Inflating.h"
#include "io/TextInput.h"
#include "runtime/Interrupt.h"

#include <climits>
#include <dlfcn.h>
#include <hdf5.h>
#include <lzf.h>
#include <utility>

namespace tenuis {
namespace {

void *loadLibrary(const char *name, std::string_view need) {
  void *library = dlopen(name, RTLD_NOW);
  if (!library)
    fail(Error::Kind::File, need, ": ", dlerror());
  return library;
}

void *symbolIn(void *library, const char *name) {
  void *address = dlsym(library, name);
  if (!address)
    fail(Error::Kind::File, dlerror());
  return address;
}

/// HDF5 brings some thirty libraries, which most runs do not need.
void *symbol(const char *name) {
  static void *const library = loadLibrary(TENUIS_HDF5_LIBRARY, "this file needs the HDF5 library");
  return symbolIn(library, name);
}

#define TENUIS_HDF5(name) (*reinterpret_cast<decltype(&name)>(symbol(#name)))

/// Passes a result on, or throws the cause that HDF5 has recorded.
template <typename Result>
Result checked(Result result) {
  if (result >= 0)
    return result;
  std::string cause;
  auto keepInnermost = [](unsigned depth, const H5E_error2_t *error, void *text) -> herr_t {
    if (depth == 0 && error->desc)
      *static_cast<std::string *>(text) = error->desc;
    return 0;
  };
  TENUIS_HDF5(H5Ewalk2)(H5E_DEFAULT, H5E_WALK_UPWARD, keepInnermost, &cause);
  std::erase(cause, '\n');
  if (cause.starts_with("bad") && cause.find("version") != std::string::npos)
    refuse("the file needs a newer HDF5 than ", H5_VERS_MAJOR, ".", H5_VERS_MINOR,
           ", or is damaged (", cause,
           "); save it for that version, in h5py by leaving out libver");
  refuse("HDF5 reports: ", cause);
}

class Handle {
public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(const Handle &) = delete;
  Handle &operator=(const Handle &) = delete;
  ~Handle() { release_(id_); }
  operator hid_t() const { return id_; }

private:
  hid_t id_;
  decltype(&H5Idec_ref) release_ = TENUIS_HDF5(H5Idec_ref);
};

hid_t nativeType(ElementType type) {
  std::string name =
      classOf(type) == ElementClass::Float
          ? (type == ElementType::F32 ? "FLOAT" : "DOUBLE")
          : concat(classOf(type) == ElementClass::Signed ? "INT" : "UINT", 8 * byteSize(type));
  return *static_cast<hid_t *>(symbol(concat("H5T_NATIVE_", name, "_g").c_str()));
}

std::optional<ElementType> elementTypeOf(hid_t type) {
  size_t bytes = TENUIS_HDF5(H5Tget_size)(type);
  switch (TENUIS_HDF5(H5Tget_class)(type)) {
  case H5T_FLOAT:
    return elementTypeOf(ElementClass::Float, bytes);
  case H5T_INTEGER:
    return elementTypeOf(TENUIS_HDF5(H5Tget_sign)(type) == H5T_SGN_NONE ? ElementClass::Unsigned
                                                                        : ElementClass::Signed,
                         bytes);
  case H5T_ENUM: // These two are how other programs store booleans.
  case H5T_BITFIELD:
    return elementTypeOf(ElementClass::Unsigned, bytes);
  default:
    return std::nullopt;
  }
}

H5I_type_t kindOf(hid_t file, const std::string &name) {
  hid_t object = TENUIS_HDF5(H5Oopen)(file, name.c_str(), H5P_DEFAULT);
  return object < 0 ? H5I_BADID : TENUIS_HDF5(H5Iget_type)(Handle(object));
}

hid_t openDataset(hid_t file, const std::string &name) {
  if (!checked(TENUIS_HDF5(H5Lexists)(file, name.c_str(), H5P_DEFAULT)))
    refuse("the array '", name, "' is missing");
  return TENUIS_HDF5(H5Dopen2)(file, name.c_str(), H5P_DEFAULT);
}

hid_t lineOf(hsize_t count) { return TENUIS_HDF5(H5Screate_simple)(1, &count, nullptr); }

/// Calls `transfer(done, count)` with part after part of a stretch selected in `space`, so that it
/// can be interrupted. A part has whole rows, and whole chunks, which HDF5 would else decode twice.
void forEachPart(hid_t dataset, hid_t space, hsize_t first, hsize_t count,
                 const std::function<void(hsize_t, hsize_t)> &transfer) {
  constexpr hsize_t elementsInPart = 1 << 21;
  std::array<hsize_t, H5S_MAX_RANK> start{}, sizes{}, chunk{1};
  int rank = checked(TENUIS_HDF5(H5Sget_simple_extent_dims)(space, sizes.data(), nullptr));
  auto total = static_cast<hsize_t>(TENUIS_HDF5(H5Sget_simple_extent_npoints)(space));
  if (count == 0)
    return;
  if (rank == 0)
    return transfer(0, count);
  Handle properties(TENUIS_HDF5(H5Dget_create_plist)(dataset));
  if (TENUIS_HDF5(H5Pget_layout)(properties) == H5D_CHUNKED)
    checked(TENUIS_HDF5(H5Pget_chunk)(properties, H5S_MAX_RANK, chunk.data()));
  hsize_t inRow = total / sizes[0], rowsInChunk = std::max<hsize_t>(chunk[0], 1);
  if (first % inRow != 0 || count % inRow != 0)
    refuse("an array of several dimensions can be read only in whole rows");
  hsize_t rowsInPart = (elementsInPart / inRow / rowsInChunk + 1) * rowsInChunk;
  for (hsize_t done = 0; done < count; done += sizes[0] * inRow) {
    stopIfInterrupted();
    start[0] = (first + done) / inRow;
    sizes[0] = std::min(rowsInPart - start[0] % rowsInChunk, (count - done) / inRow);
    checked(TENUIS_HDF5(H5Sselect_hyperslab)(space, H5S_SELECT_SET, start.data(), nullptr,
                                             sizes.data(), nullptr));
    transfer(done, sizes[0] * inRow);
  }
}

/// h5py's LZF filter, for reading. What it calls is found beforehand, since it must not throw.
class LzfFilter {
public:
  static constexpr H5Z_filter_t id = 32000;

  static void install() {
    instance();
    H5Z_class2_t filter{
        .version = H5Z_CLASS_T_VERS, .id = id, .decoder_present = 1, .name = "lzf", .filter = run};
    checked(TENUIS_HDF5(H5Zregister)(&filter));
  }

private:
  static const LzfFilter &instance() {
    static const LzfFilter filter;
    return filter;
  }

  /// Replaces a chunk by its contents and returns their length, or 0 on a failure.
  static size_t run(unsigned flags, size_t settingCount, const unsigned *settings, size_t bytes,
                    size_t *capacity, void **chunk) {
    const LzfFilter &self = instance();
    // The third setting is the chunk's size, to which earlier filters may have added.
    size_t room = std::max<size_t>(settingCount > 2 ? settings[2] : 0, bytes);
    for (bool isShort = flags & H5Z_FLAG_REVERSE; isShort && room > 0 && room <= UINT_MAX;
         room *= 2) {
      void *contents = self.allocate_(room, /*clear=*/true);
      if (!contents)
        break;
      if (size_t length = self.decompress_(*chunk, bytes, contents, room)) {
        self.free_(std::exchange(*chunk, contents));
        *capacity = room;
        return length;
      }
      isShort = errno == E2BIG;
      self.free_(contents);
    }
    return 0;
  }

  decltype(&lzf_decompress) decompress_ = reinterpret_cast<decltype(decompress_)>(symbolIn(
      loadLibrary(TENUIS_LZF_LIBRARY, "its compression needs the LZF library"), "lzf_decompress"));
  decltype(&H5allocate_memory) allocate_ = TENUIS_HDF5(H5allocate_memory);
  decltype(&H5free_memory) free_ = TENUIS_HDF5(H5free_memory);
};

/// HDF5 would report a filter that it lacks as a folder of plugins that it cannot open.
void requireFilters(hid_t dataset, const std::string &name) {
  Handle properties(TENUIS_HDF5(H5Dget_create_plist)(dataset));
  for (int place = checked(TENUIS_HDF5(H5Pget_nfilters)(properties)); place-- > 0;) {
    std::array<char, 64> title{};
    H5Z_filter_t id = checked(TENUIS_HDF5(H5Pget_filter2)(
        properties, place, nullptr, nullptr, nullptr, title.size(), title.data(), nullptr));
    if (TENUIS_HDF5(H5Zfilter_avail)(id) > 0)
      continue;
    if (id != LzfFilter::id)
      refuse(
          "the array '", name, "' is compressed with HDF5's filter ", id, " ", quote(title.data()),
          "; name the folder of its plugin in HDF5_PLUGIN_PATH, or save the file with gzip or lzf");
    LzfFilter::install();
  }
}

/// Nothing unless it is a vector in gzipped chunks, as most files of cells have them.
std::optional<ChunkLayout> gzippedLayout(hid_t dataset, int64_t length) {
  Handle properties(TENUIS_HDF5(H5Dget_create_plist)(dataset));
  std::vector<H5Z_filter_t> filters(checked(TENUIS_HDF5(H5Pget_nfilters)(properties)));
  for (unsigned place = 0; place < filters.size(); ++place)
    filters[place] = TENUIS_HDF5(H5Pget_filter2)(properties, place, nullptr, nullptr, nullptr, 0,
                                                 nullptr, nullptr);
  bool isShuffled = filters == std::vector{H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE};
  hsize_t chunk = 0;
  if ((!isShuffled && filters != std::vector{H5Z_FILTER_DEFLATE}) ||
      TENUIS_HDF5(H5Pget_chunk)(properties, 1, &chunk) != 1 || chunk == 0 ||
      chunk >= static_cast<hsize_t>(length))
    return std::nullopt;
  return ChunkLayout{static_cast<int64_t>(chunk), isShuffled};
}

bool readStoredChunk(hid_t dataset, hsize_t start, uint64_t fileBytes, Buffer &stored) {
  hsize_t bytes = 0;
  uint32_t skippedFilters = 0;
  if (TENUIS_HDF5(H5Dget_chunk_storage_size)(dataset, &start, &bytes) < 0 || bytes == 0 ||
      bytes > fileBytes)
    return false;
  stored.resize(static_cast<int64_t>(bytes));
  return TENUIS_HDF5(H5Dread_chunk)(dataset, H5P_DEFAULT, &start, &skippedFilters, stored.data()) >=
             0 &&
         skippedFilters == 0;
}

std::mutex turn;

} // namespace

/// Keeps HDF5 from printing the errors that we throw.
class Hdf5File::Quiet {
public:
  Quiet() {
    // After a write that failed, HDF5's handler would crash the process as it exits.
    TENUIS_HDF5(H5dont_atexit)();
    checked(TENUIS_HDF5(H5open)());
    TENUIS_HDF5(H5Eget_auto2)(H5E_DEFAULT, &printer_, &context_);
    setPrinter_(H5E_DEFAULT, nullptr, nullptr);
  }
  Quiet(const Quiet &) = delete;
  Quiet &operator=(const Quiet &) = delete;
  ~Quiet() { setPrinter_(H5E_DEFAULT, printer_, context_); }

  decltype(&H5Fclose) closeFile = TENUIS_HDF5(H5Fclose);

private:
  decltype(&H5Eset_auto2) setPrinter_ = TENUIS_HDF5(H5Eset_auto2);
  H5E_auto2_t printer_ = nullptr;
  void *context_ = nullptr;
};

Hdf5File::Hdf5File(const std::filesystem::path &path, Mode mode)
    : lock_(turn), quiet_(std::make_unique<Quiet>()) {
  // The header's names for these flags call the library.
  constexpr unsigned readOnly = 0, readWrite = 1, truncate = 2;
  std::error_code ignored;
  bytes_ = std::filesystem::file_size(path, ignored);
  file_ = checked(mode != Mode::Create
                      ? TENUIS_HDF5(H5Fopen)(path.c_str(),
                                             mode == Mode::Read ? readOnly : readWrite, H5P_DEFAULT)
                      : TENUIS_HDF5(H5Fcreate)(path.c_str(), truncate, H5P_DEFAULT, H5P_DEFAULT));
}

Hdf5File::~Hdf5File() {
  if (file_ >= 0)
    quiet_->closeFile(file_);
}

void Hdf5File::close() { checked(quiet_->closeFile(std::exchange(file_, -1))); }

bool Hdf5File::hasGroup(const std::string &name) const { return kindOf(file_, name) == H5I_GROUP; }

bool Hdf5File::hasDataset(const std::string &name) const {
  return kindOf(file_, name) == H5I_DATASET;
}

std::vector<std::string> Hdf5File::members(const std::string &group) const {
  constexpr hsize_t mostListed = 256;
  Handle object(TENUIS_HDF5(H5Oopen)(file_, group.c_str(), H5P_DEFAULT));
  H5G_info_t info{};
  checked(TENUIS_HDF5(H5Gget_info)(object, &info));
  std::vector<std::string> names;
  for (hsize_t number = 0; number < std::min(info.nlinks, mostListed); ++number) {
    std::array<char, PATH_MAX> name{};
    checked(TENUIS_HDF5(H5Lget_name_by_idx)(object, ".", H5_INDEX_NAME, H5_ITER_INC, number,
                                            name.data(), name.size(), H5P_DEFAULT));
    names.emplace_back(name.data());
  }
  return names;
}

std::optional<Shape> Hdf5File::sizesIn(const std::string &object, const char *name) const {
  Handle owner(TENUIS_HDF5(H5Oopen)(file_, object.c_str(), H5P_DEFAULT));
  if (!checked(TENUIS_HDF5(H5Aexists)(owner, name)))
    return std::nullopt;
  Handle attribute(TENUIS_HDF5(H5Aopen)(owner, name, H5P_DEFAULT));
  int64_t count = checked(
      TENUIS_HDF5(H5Sget_simple_extent_npoints)(Handle(TENUIS_HDF5(H5Aget_space)(attribute))));
  if (count > maxRank)
    refuse("the attribute '", name, "' of '", object, "' is no shape");
  Shape sizes(count + 1);
  checked(TENUIS_HDF5(H5Aread)(attribute, nativeType(ElementType::I64), sizes.data()));
  sizes.pop_back();
  return sizes;
}

Hdf5File::Outline Hdf5File::outline(const std::string &name) const {
  Handle dataset(openDataset(file_, name));
  Handle stored(TENUIS_HDF5(H5Dget_type)(dataset)), space(TENUIS_HDF5(H5Dget_space)(dataset));
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  int rank = checked(TENUIS_HDF5(H5Sget_simple_extent_dims)(space, sizes.data(), nullptr));
  Outline outline{elementTypeOf(Handle(TENUIS_HDF5(H5Tget_native_type)(stored, H5T_DIR_ASCEND))),
                  {sizes.begin(), sizes.begin() + rank}};
  if (TENUIS_HDF5(H5Tget_class)(stored) == H5T_ENUM && TENUIS_HDF5(H5Tget_nmembers)(stored) == 2)
    outline.type = ElementType::Bool;
  return outline;
}

std::optional<std::string> Hdf5File::attribute(const std::string &object, const char *name) const {
  Handle owner(TENUIS_HDF5(H5Oopen)(file_, object.c_str(), H5P_DEFAULT));
  if (!checked(TENUIS_HDF5(H5Aexists)(owner, name)))
    return std::nullopt;
  Handle attribute(TENUIS_HDF5(H5Aopen)(owner, name, H5P_DEFAULT));
  Handle type(TENUIS_HDF5(H5Aget_type)(attribute)), space(TENUIS_HDF5(H5Aget_space)(attribute));
  size_t bytes = TENUIS_HDF5(H5Tget_size)(type);
  if (TENUIS_HDF5(H5Tget_class)(type) != H5T_STRING || bytes > bytes_ ||
      TENUIS_HDF5(H5Sget_simple_extent_npoints)(space) != 1)
    refuse("the attribute '", name, "' is not one string");
  if (!checked(TENUIS_HDF5(H5Tis_variable_str)(type))) {
    std::string text(bytes, '\0');
    checked(TENUIS_HDF5(H5Aread)(attribute, type, text.data()));
    return text.substr(0, text.find('\0'));
  }
  char *text = nullptr;
  checked(TENUIS_HDF5(H5Aread)(attribute, type, static_cast<void *>(&text)));
  std::unique_ptr<char, decltype(&H5free_memory)> keeper(text, TENUIS_HDF5(H5free_memory));
  return text ? text : "";
}

int64_t Hdf5File::length(const std::string &name) const {
  Handle dataset(openDataset(file_, name)), space(TENUIS_HDF5(H5Dget_space)(dataset));
  return checked(TENUIS_HDF5(H5Sget_simple_extent_npoints)(space));
}

Storage Hdf5File::read(const std::string &name, std::optional<Stretch> stretch) {
  Handle dataset(openDataset(file_, name));
  Handle stored(TENUIS_HDF5(H5Dget_type)(dataset)), space(TENUIS_HDF5(H5Dget_space)(dataset));
  Handle native(TENUIS_HDF5(H5Tget_native_type)(stored, H5T_DIR_ASCEND));
  std::optional<ElementType> type = elementTypeOf(native);
  if (!type)
    fail(Error::Kind::Type, "the array '", name, "' does not hold plain numbers");
  requireFilters(dataset, name);

  // A dataset's size is only a claim, so it is believed as far as compression could explain it.
  constexpr uint64_t bestCompression = 1 << 12;
  int64_t count = checked(TENUIS_HDF5(H5Sget_simple_extent_npoints)(space));
  uint64_t bytes = std::min<uint64_t>(TENUIS_HDF5(H5Dget_storage_size)(dataset), bytes_);
  if (static_cast<uint64_t>(count) > bytes * bestCompression)
    refuse("the array '", name, "' promises ", count, " elements, but has ", bytes, " bytes");
  if (stretch &&
      (stretch->first < 0 || stretch->count < 0 || stretch->count > count - stretch->first))
    refuse("the array '", name, "' is too short");
  Stretch wanted = stretch.value_or(Stretch{0, count});
  Buffer elements(byteSize(*type), wanted.count);
  std::optional<ChunkLayout> layout = gzippedLayout(dataset, count);
  auto readChunk = [&](int64_t start, Buffer &chunk) {
    return readStoredChunk(dataset, start, bytes_, chunk);
  };
  // HDF5 reads whatever is unusual, and names any fault.
  if (!layout || TENUIS_HDF5(H5Tequal)(stored, native) <= 0 ||
      !inflateChunks(*layout, readChunk, wanted.first, elements))
    forEachPart(dataset, space, wanted.first, wanted.count, [&](hsize_t done, hsize_t length) {
      checked(TENUIS_HDF5(H5Dread)(dataset, native, Handle(lineOf(length)), space, H5P_DEFAULT,
                                   elements.data(done)));
    });
  bytesRead_ += bytes;
  return vectorOf(*type, std::move(elements));
}

double Hdf5File::fractionRead() const {
  return static_cast<double>(bytesRead_) / static_cast<double>(bytes_);
}

void Hdf5File::setAttribute(const char *name, const std::string &text) const {
  Handle type(TENUIS_HDF5(H5Tcopy)(TENUIS_HDF5(H5T_C_S1_g)));
  checked(TENUIS_HDF5(H5Tset_size)(type, text.size()));
  checked(TENUIS_HDF5(H5Tset_strpad)(type, H5T_STR_NULLPAD));
  checked(TENUIS_HDF5(H5Tset_cset)(type, H5T_CSET_UTF8));
  Handle space(TENUIS_HDF5(H5Screate)(H5S_SCALAR));
  Handle attribute(TENUIS_HDF5(H5Acreate2)(file_, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
  checked(TENUIS_HDF5(H5Awrite)(attribute, type, text.data()));
}

void Hdf5File::write(const std::string &name, ElementType type, const Buffer &elements,
                     int64_t first, int64_t total) const {
  hsize_t count = elements.bytes() / byteSize(type);
  Handle space(lineOf(total));
  Handle dataset(first > 0 ? openDataset(file_, name)
                           : TENUIS_HDF5(H5Dcreate2)(file_, name.c_str(), nativeType(type), space,
                                                     H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  forEachPart(dataset, space, first, count, [&](hsize_t done, hsize_t length) {
    checked(TENUIS_HDF5(H5Dwrite)(dataset, nativeType(type), Handle(lineOf(length)), space,
                                  H5P_DEFAULT, elements.data() + done * byteSize(type)));
  });
  // A small array is still in a buffer, and closing it would hide a failure to write that.
  checked(TENUIS_HDF5(H5Dflush)(dataset));
}

} // namespace tenuis
