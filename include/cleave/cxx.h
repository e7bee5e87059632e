/* cleave in C++, which cleave.h includes by itself. Descriptors may be written in place, and
 * arguments follow them, as they follow <<<>>>:
 *
 *     cleave_launch(diffuse, cleave_grid({gx, gy}, {16, 16}), in, out, nx, ny, 0.2f);
 *
 * An argument is a cleave_array *, a value of the parameter's own type, or CLEAVE_READS and the
 * like. */
#ifndef CLEAVE_CXX_H
#define CLEAVE_CXX_H

#include <cleave/cleave.h>

#ifdef __cplusplus

#include <array>
#include <type_traits>
#include <utility>

/* The size of a grid or a block: one to three integers of any type, or a dim3. */
struct cleave_extent {
    uint32_t size[3];

    template <typename X, typename Y = int, typename Z = int,
              typename = typename std::enable_if<std::is_integral<X>::value ||
                                                 std::is_enum<X>::value>::type>
    cleave_extent(X x, Y y = 0, Z z = 0) : size{bounded(x), bounded(y), bounded(z)}
    {
    }

    template <typename Dim3, typename = decltype(Dim3::z)>
    cleave_extent(const Dim3 &of) : cleave_extent(of.x, of.y, of.z)
    {
    }

  private:
    /* What does not fit stays too large, so that the launch is refused. */
    template <typename T> static uint32_t bounded(T count)
    {
        return static_cast<uint64_t>(count) > UINT32_MAX ? UINT32_MAX
                                                         : static_cast<uint32_t>(count);
    }
};

/* What stands between <<< and >>>. A grid of 0 covers the box of a kernel that takes views. */
inline cleave_launch_desc cleave_grid(cleave_extent grid, cleave_extent block,
                                      uint64_t shared_bytes = 0)
{
    cleave_launch_desc desc = {};
    memcpy(desc.grid, grid.size, sizeof desc.grid);
    memcpy(desc.block, block.size, sizeof desc.block);
    desc.shared_bytes = shared_bytes;
    return desc;
}

namespace cleave
{
namespace detail
{

inline cleave_arg argument(const cleave_arg &given)
{
    return given;
}

inline cleave_arg argument(cleave_array *array)
{
    cleave_arg arg = {};
    arg.kind = CLEAVE_ARG_ARRAY;
    arg.array = array;
    return arg;
}

inline cleave_arg argument(std::nullptr_t)
{
    const void *null = nullptr;
    return cleave_arg_value(CLEAVE_ARG_BYTES, &null, sizeof null);
}

template <typename T> cleave_arg argument(const T &value)
{
    return cleave_arg_value(std::is_floating_point<T>::value ? CLEAVE_ARG_FLOAT
                            : std::is_integral<T>::value     ? CLEAVE_ARG_INTEGER
                                                             : CLEAVE_ARG_BYTES,
                            &value, sizeof value);
}

/* A descriptor with its arguments, for the length of one call. With none it keeps its own. */
template <typename Desc, size_t Count> struct call {
    Desc desc;
    std::array<cleave_arg, Count> list;

    const Desc *joined()
    {
        if (Count != 0) {
            desc.args = list.data();
            desc.arg_count = Count;
        }
        return &desc;
    }
};

template <typename Desc, typename... Args>
call<Desc, sizeof...(Args)> with(const Desc &desc, const Args &...args)
{
    return {desc, {{argument(args)...}}};
}

} // namespace detail
} // namespace cleave

template <typename... Args>
cleave_status cleave_launch(cleave_kernel *kernel, const cleave_launch_desc &desc,
                            const Args &...args)
{
    return cleave_launch(kernel, cleave::detail::with(desc, args...).joined());
}

template <typename... Args>
cleave_status cleave_part_launch(const cleave_part *part, cleave_kernel *kernel,
                                 const cleave_launch_desc &desc, const Args &...args)
{
    return cleave_part_launch(part, kernel, cleave::detail::with(desc, args...).joined());
}

template <typename... Args>
cleave_status cleave_explain(cleave_kernel *kernel, const cleave_launch_desc &desc, char **text,
                             const Args &...args)
{
    return cleave_explain(kernel, cleave::detail::with(desc, args...).joined(), text);
}

template <typename... Args>
cleave_status cleave_each(cleave_context *context, const cleave_each_desc &desc,
                          const Args &...args)
{
    return cleave_each(context, cleave::detail::with(desc, args...).joined());
}

/* For a lambda that takes the part and returns a status. It runs on all partitions at once, and
 * must not throw. The call returns when it has, so it may capture by reference. */
template <
    typename Function, typename... Args,
    typename = decltype(std::declval<const Function &>()(std::declval<const cleave_part *>()))>
cleave_status cleave_each(cleave_context *context, Function function, const Args &...args)
{
    cleave_each_desc desc = {};
    desc.function = [](const cleave_part *part, void *user) noexcept -> cleave_status {
        return (*static_cast<const Function *>(user))(part);
    };
    desc.user = &function;
    return cleave_each(context, desc, args...);
}

inline cleave_status cleave_context_create(const cleave_context_desc &desc,
                                           cleave_context **context)
{
    return cleave_context_create(&desc, context);
}

inline cleave_status cleave_module_create(cleave_context *context, const cleave_module_desc &desc,
                                          cleave_module **module)
{
    return cleave_module_create(context, &desc, module);
}

inline cleave_status cleave_array_create(cleave_context *context, const cleave_array_desc &desc,
                                         cleave_array **array)
{
    return cleave_array_create(context, &desc, array);
}

/* A tiled array. */
inline cleave_status cleave_array_create(cleave_context *context, cleave_array_desc desc,
                                         const cleave_tile_desc &tiles, cleave_array **array)
{
    desc.tiles = &tiles;
    return cleave_array_create(context, &desc, array);
}

inline cleave_status cleave_array_reduce(cleave_array *array, const cleave_reduce_desc &desc,
                                         cleave_result *result)
{
    return cleave_array_reduce(array, &desc, result);
}

#endif

#endif
