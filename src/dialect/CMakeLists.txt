set(generated)
add_custom_target(tenuis_generated DEPENDS ${generated})
