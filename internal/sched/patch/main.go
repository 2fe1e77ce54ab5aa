// Patch is a program for the go command's -toolexec flag. It gives the compiler an
// edited copy of a few files of the standard library, and some files more, so that
// one bubble is scheduled. Go's own files are never written to.
//
// Package sched builds it from this source, with only the standard library, and
// puts its own abi.go and ops.go in _runtime first.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// identity is set by the linker. It keeps what this program compiles apart from all
// else in Go's build cache.
var identity string

func main() {
	var exit *exec.ExitError
	switch err := run(os.Args[1:]); {
	case errors.As(err, &exit):
		os.Exit(max(1, exit.ExitCode()))
	case err != nil:
		fmt.Fprintln(os.Stderr, "shakedown:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) < 2 {
		return errors.New("this program is for the go command to run; see runner flags")
	}
	if args[0] == "keep" {
		return keep(args[2], args[1])
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	switch tool := strings.TrimSuffix(filepath.Base(args[0]), ".exe"); {
	case tool == "compile" && args[1] == "-V=full":
		cmd.Stdout = nil
		version, err := cmd.Output()
		fmt.Println(strings.TrimSpace(string(version)), "shakedown="+identity)
		return err
	case tool == "compile", tool == "asm":
		edited, err := rewrite(tool, args[1:])
		if err != nil {
			return err
		}
		cmd.Args = append(args[:1:1], edited...)
	}
	return cmd.Run()
}

// keep stands in for running a test binary, under go test -exec, and copies it.
func keep(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
