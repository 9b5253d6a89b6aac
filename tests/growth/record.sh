#!/bin/sh
# Prints the capacities that a real runtime's array goes through as 200,000 pointer-sized items
# are pushed: ./record.sh RULE > RULE.txt
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

case $1 in
go)
    cat >main.go <<'END'
package main
import "fmt"
var items []uintptr
func main() { for i := 0; i < 200000; i++ { items = append(items, 0); fmt.Println(cap(items)) } }
END
    go run main.go
    ;;
rust)
    echo 'fn main() { let mut v = Vec::new(); for i in 0..200000usize { v.push(i); println!("{}", v.capacity()); } }' >main.rs
    rustc main.rs && ./main
    ;;
java)
    cat >Main.java <<'END'
public class Main { public static void main(String[] arguments) throws Exception {
    var items = new java.util.ArrayList<Object>();
    var buffer = items.getClass().getDeclaredField("elementData");
    buffer.setAccessible(true);
    for (int i = 0; i < 200000; i++) { items.add(null); System.out.println(((Object[]) buffer.get(items)).length); }
} }
END
    java --add-opens java.base/java.util=ALL-UNNAMED Main.java
    ;;
ruby)
    ruby -robjspace -e 'a = []; 200000.times { a << 0; extra = ObjectSpace.memsize_of(a) - 40; puts extra == 0 ? 3 : extra / 8 }'
    ;;
v8)
    # V8 shows a capacity only in its debug output, so each is read and then filled.
    length=1
    while [ "$length" -le 200000 ]; do
        capacity=$(node --allow-natives-syntax -e "a = []; while (a.length < $length) a.push(0); %DebugPrint(a)" |
            sed -n 's/.*elements: .*<FixedArray\[\([0-9]*\)\]> \[.*/\1/p' | head -n 1)
        echo "$capacity"
        length=$((capacity + 1))
    done
    ;;
folly)
    cat >main.cc <<'END'
#include <cstdio>
#include <folly/FBVector.h>
int main() { folly::fbvector<void *> v; while (v.size() < 200000) { v.push_back(nullptr); printf("%zu\n", v.capacity()); } }
END
    # shellcheck disable=SC2086 # flags are words
    c++ -std=c++20 ${CXXFLAGS:-} main.cc -lfolly -o main && ./main
    ;;
esac | uniq
