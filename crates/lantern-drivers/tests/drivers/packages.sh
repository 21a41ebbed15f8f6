#!/bin/sh
# Makes an apt source in the current folder that offers the packages named, and an apt.conf for it.
# The stand-in for lavapipe needs libouter, which needs libinner.
set -eu

# package NAME DEPENDS LIBRARY CODE [LINKED]
package() {
    mkdir -p "$1/DEBIAN" "$1/usr/lib"
    printf 'Package: %s\nVersion: 1\nArchitecture: all\nDepends: %s\n' "$1" "$2" >"$1/DEBIAN/control"
    echo "$4" | cc -shared -fPIC -Wl,-soname,"$3" -o "$1/usr/lib/$3" -x c - -x none ${5:+"$5"}
}

package libinner '' libinner.so.1 'int device_lost(void) { return -4; }'
package libouter libinner libouter.so.1 \
    'int device_lost(void); int refusal(void) { return device_lost(); }' \
    libinner/usr/lib/libinner.so.1
package mesa-vulkan-drivers libouter libvulkan_lvp.so \
    'int refusal(void); int vk_icdNegotiateLoaderICDInterfaceVersion(unsigned *v) { return refusal(); }' \
    libouter/usr/lib/libouter.so.1
package chromium-common '' libvk_swiftshader.so 'int nothing;'

mkdir source etc
for name in "$@"; do
    archive=source/$name.deb
    dpkg-deb --nocheck --build "$name" "$archive" >&2
    cat "$name/DEBIAN/control"
    printf 'Filename: %s.deb\nSize: %s\n' "$name" "$(wc -c <"$archive")"
    printf 'SHA256: %s\n\n' "$(sha256sum "$archive" | cut -d ' ' -f 1)"
done >source/Packages

touch status
echo "deb [trusted=yes] file:$PWD/source ./" >etc/sources.list
echo "Dir::Etc \"$PWD/etc\"; Dir::State::status \"$PWD/status\";" >apt.conf
