# Joins the C++ blocks of Markdown pages into one program. A block with a main runs on its own; a block of
# structs goes at the top; the other blocks run one after another, as they are read.
/^```cpp/ { inside = 1; block = "#line " FNR + 1 " \"" FILENAME "\"\n"; next }
inside && /^```/ {
    inside = 0
    if (block ~ /int main\(\)/) {
        name = "program" ++programs
        sub(/int main\(\)/, "void " name "()", block)
        top = top block
        calls = calls name "();\n"
    } else if (block ~ /\nstruct /) {
        top = top block
    } else {
        steps = steps block
    }
    next
}
inside && /^(#include|using namespace)/ { includes = includes $0 "\n"; $0 = "" }
inside { block = block $0 "\n" }
END {
    print "#include <cassert>\n#include <cstdio>\n" includes top
    print "int main() {\n" calls steps "std::puts(\"all ran\");\n}"
}
