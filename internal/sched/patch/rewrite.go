package main

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

//go:embed _runtime/*.go
var sources embed.FS

// added holds the patterns of the files in _runtime that each package gets.
var added = map[string][]string{
	"runtime":               {"abi.go", "ops.go", "baton_*.go"},
	"sync":                  {"ops.go", "point.go", "sync.go"},
	"sync/atomic":           {"ops.go", "point.go"},
	"internal/runtime/maps": {"ops.go", "point.go", "maps.go"},
	"internal/poll":         {"poll.go"},
	"net":                   {"net.go"},
	"os":                    {"host.go", "os.go"},
	"os/signal":             {"host.go", "signal.go"},
	"net/http":              {"host.go", "http.go"},
}

// isHarness reports whether a package of ours has said that it drives or judges runs.
func isHarness(pkg string, args []string) bool {
	return strings.HasPrefix(pkg, "github.com/shakedown/shakedown/") &&
		slices.ContainsFunc(args, func(arg string) bool { return filepath.Base(arg) == "harness.go" })
}

// rewrite returns the arguments with which to compile or assemble a package.
func rewrite(tool string, args []string) ([]string, error) {
	pkg := value(args, "-p")
	if edits[pkg] == nil {
		switch {
		case tool != "compile" || slices.Contains(args, "-std"):
		case isHarness(pkg, args):
			// Its branches would slow a fuzzer down, and tell it nothing of the target.
			args = slices.DeleteFunc(args, func(arg string) bool { return arg == "-d=libfuzzer" })
		default:
			// Otherwise an atomic operation is one instruction, and never reaches sync/atomic.
			args = slices.Insert(args, 0, "-d=ssa/intrinsics/off")
		}
		return args, nil
	}
	dir := filepath.Dir(value(args, "-o"))
	for i, file := range args {
		name := filepath.Base(file)
		wrap := pkg == "sync/atomic" && strings.HasPrefix(name, "doc")
		if edits[pkg][name] == nil && !wrap {
			continue
		}
		file, err := filepath.Abs(file)
		if err != nil {
			return nil, err
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		text, err := apply(string(data), edits[pkg][name], value(args, "-goversion"))
		if err != nil {
			return nil, fmt.Errorf("%s is not as this version expects: %w", file, err)
		}
		if wrap {
			text = wrapAtomics(text)
		}
		if tool == "compile" {
			text = "//line " + file + ":1\n" + text
		}
		args[i] = filepath.Join(dir, "edited_"+name)
		if err := os.WriteFile(args[i], []byte(text), 0o666); err != nil {
			return nil, err
		}
	}
	if tool != "compile" {
		return args, nil
	}
	more, err := add(pkg, dir)
	return append(args, more...), err
}

func value(args []string, flag string) string {
	if i := slices.Index(args, flag); i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}

func apply(text string, edits []edit, release string) (string, error) {
	for _, e := range edits {
		if !strings.HasPrefix(release, e.release) {
			continue
		}
		at := strings.Index(text, e.after)
		if at < 0 || !strings.Contains(text[at:], e.old) {
			return "", fmt.Errorf("no %q after %q", e.old, e.after)
		}
		count := 1
		if e.all {
			count = -1
		}
		text = text[:at] + strings.Replace(text[at:], e.old, strings.ReplaceAll(e.new, "@", e.old), count)
	}
	return text, nil
}

// add writes the files that are new to a package, and returns their paths.
func add(pkg, dir string) (paths []string, err error) {
	for _, pattern := range added[pkg] {
		names, _ := fs.Glob(sources, "_runtime/"+pattern) // the patterns are well formed
		for _, name := range names {
			data, err := sources.ReadFile(name)
			if err != nil {
				return nil, err
			}
			_, body, _ := strings.Cut(string(data), "\n")
			text := fmt.Sprintf("//line shakedown/%s:1\npackage %s\n%s", name, path.Base(pkg), body)
			paths = append(paths, filepath.Join(dir, "added_"+path.Base(name)))
			if err := os.WriteFile(paths[len(paths)-1], []byte(text), 0o666); err != nil {
				return nil, err
			}
		}
	}
	return paths, nil
}

var atomicFunction = regexp.MustCompile(`(?m)^(//go:.*\n)*func (\w+)\(([^)]*)\)(.*)$`)

// wrapAtomics gives each function of sync/atomic a body, which reaches a point and then
// calls the assembly. That keeps its symbol, as the race detector has its own.
func wrapAtomics(text string) string {
	const wrapper = `
//go:linkname raw%[1]s sync/atomic.%[1]s
%[5]sfunc raw%[1]s(%[2]s)%[3]s

//go:linkname %[1]s sync/atomic.point%[1]s
//go:noinline
func %[1]s(%[2]s)%[3]s {
	batonPoint(OpAtomic, uintptr(unsafe.Pointer(addr)))
	%[6]s raw%[1]s(%[4]s)
}
`
	if !strings.Contains(text, `"unsafe"`) {
		text = strings.Replace(text, "\npackage atomic\n", "\npackage atomic; import \"unsafe\"\n", 1)
	}
	return atomicFunction.ReplaceAllStringFunc(text, func(declaration string) string {
		m := atomicFunction.FindStringSubmatch(declaration)
		var names []string
		for param := range strings.SplitSeq(m[3], ", ") {
			names = append(names, strings.Fields(param)[0])
		}
		verb, noescape := "return", ""
		if strings.Contains(declaration, "//go:noescape") {
			noescape = "//go:noescape\n"
		}
		if m[4] == "" {
			verb = ""
		}
		return fmt.Sprintf(wrapper, m[2], m[3], m[4], strings.Join(names, ", "), noescape, verb)
	})
}
