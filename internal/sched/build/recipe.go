package build

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// A recipe is how the running test binary was built, as far as can be told.
type recipe struct {
	dir             string
	flags, packages []string
	// compiled says that it was most likely by go test -c.
	compiled bool
}

// The flags of a build that its binary records, and those with a value that it does not.
var (
	recorded   = strings.Fields("-asan -asmflags -gcflags -ldflags -msan -race -tags -trimpath")
	unrecorded = strings.Fields("asmflags buildmode coverpkg gcflags installsuffix ldflags mod modfile overlay pgo")
)

// origin returns the recipe of a test that began in dir.
func origin(dir string) (recipe, error) {
	info, ok := debug.ReadBuildInfo()
	if !ok || !testing.Testing() {
		return recipe{}, errors.New("this program was not built by go test")
	}
	r := recipe{dir: dir, packages: []string{"."}, compiled: true}
	for _, s := range info.Settings {
		if slices.Contains(recorded, s.Key) {
			r.flags = append(r.flags, s.Key+"="+s.Value)
		}
	}
	if mode := testing.CoverMode(); mode != "" {
		r.flags = append(r.flags, "-covermode="+mode)
	}
	if fuzz := flag.Lookup("test.fuzz"); fuzz != nil && fuzz.Value.String() != "" {
		r.flags = append(r.flags, "-fuzz="+fuzz.Value.String())
	}
	if args, wd := goTest(); args != nil {
		r.compiled, r.dir, r.packages = false, wd, []string{dir}
		r.read(args, strings.HasPrefix(info.Path, "command-line-arguments"))
	}
	return r, nil
}

// goTest returns the arguments and the folder of the go test that started this
// process. It returns nil if none did, or the system does not tell.
func goTest() (args []string, dir string) {
	parent := fmt.Sprint("/proc/", os.Getppid())
	line, lineErr := os.ReadFile(parent + "/cmdline")
	dir, dirErr := os.Readlink(parent + "/cwd")
	args = strings.Split(string(line), "\x00")
	if lineErr != nil || dirErr != nil || filepath.Base(args[0]) != "go" || !slices.Contains(args, "test") {
		return nil, ""
	}
	if end := slices.IndexFunc(args, func(arg string) bool { return arg == "-args" || arg == "--args" }); end >= 0 {
		args = args[:end]
	}
	return args, dir
}

// read adds what only the command line says. With files set, it named the test's files.
func (r *recipe) read(args []string, files bool) {
	if files {
		r.packages = nil
	}
	for i, arg := range args {
		name, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		switch isFlag := strings.HasPrefix(arg, "-"); {
		case files && !isFlag && strings.HasSuffix(arg, ".go"):
			r.packages = append(r.packages, arg)
		case !isFlag || !slices.Contains(unrecorded, name):
		case joined:
			r.flags = append(r.flags, "-"+name+"="+value)
		case i+1 < len(args):
			r.flags = append(r.flags, "-"+name+"="+args[i+1])
		}
	}
}
