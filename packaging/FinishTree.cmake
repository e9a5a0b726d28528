# CPack runs this on the installed tree, just before it packs it.
set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})

function(run)
    execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${prefix} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# CPack strips only what is linked.
file(GLOB_RECURSE archives ${prefix}/*.a)
run(${CPACK_GPULAP_STRIP} --strip-debug --remove-section=.comment --enable-deterministic-archives ${archives})

if(NOT CPACK_GENERATOR STREQUAL DEB)
    return()
endif()

# The rest is Debian's policy.
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${prefix}/share/doc/gpulap/changelog "gpulap (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * Package version ${CPACK_PACKAGE_VERSION}.

 -- ${CPACK_DEBIAN_PACKAGE_MAINTAINER}  ${date}
")
run(gzip -9n share/doc/gpulap/changelog share/man/man1/gpulap.1)
file(REMOVE ${prefix}/share/doc/gpulap/LICENSE)
file(RENAME ${prefix}/share/zsh/site-functions ${prefix}/share/zsh/vendor-completions)
configure_file(${CMAKE_CURRENT_LIST_DIR}/lintian-overrides ${prefix}/share/lintian/overrides/gpulap COPYONLY)
run(chmod -R u=rwX,go=rX .)
