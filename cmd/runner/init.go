package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shakedown/shakedown/internal/scaffold"
	"github.com/shakedown/shakedown/internal/terminal"
)

type initFlags struct {
	isolated bool
	from     string
}

func newInit() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init KIND [DIR]",
		Short: "Write a working adapter to start from",
		Long: `Init writes a commented adapter in the package in DIR (by default the current
one), around a small stand-in that you replace with your own code. It adds
Shakedown to go.mod, and overwrites nothing.

KIND is limiter, runner, backoff, pool, workers, service, or race for any concurrent
function. The kind fault is a fault point for production code, which imports only
the standard library.

Requiring Shakedown can raise your x/time or client-go, and so hide a bug in the
version that you ship. With --isolated, it cannot.`,
		Example: `  runner init pool
  runner init limiter ./internal/throttle
  runner init runner --isolated
  runner init fault`,
		ValidArgs: scaffold.Kinds,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 2 {
				return usageError(cmd, fmt.Errorf("init takes a kind (%s) and perhaps a directory, and was given %d", strings.Join(scaffold.Kinds, ", "), len(args)))
			}
			return nil
		},
		RunE: f.run,
	}
	cmd.Flags().BoolVar(&f.isolated, "isolated", false, "write in a nested module that keeps your versions, and leave your go.mod alone")
	cmd.Flags().StringVar(&f.from, "from", "", "use the checkout of Shakedown in `DIR` (default: what this binary was built from)")
	return cmd
}

func (f *initFlags) run(cmd *cobra.Command, args []string) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	request := scaffold.Request{Kind: args[0], Isolated: f.isolated, From: scaffold.OwnSource(ctx)}
	if len(args) == 2 {
		request.Dir = args[1]
	}
	if f.from != "" {
		var err error
		if request.From, err = scaffold.Checkout(ctx, f.from); err != nil {
			return err
		}
	}
	result, err := scaffold.Init(ctx, request)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), terminal.Text(describeInit(request.Kind, result)))
	return err
}

// describeInit says what was done, and what to do next.
func describeInit(kind string, r *scaffold.Result) string {
	var b strings.Builder
	goMod := fromHere(r.GoMod)
	fmt.Fprintln(&b, "wrote", fromHere(r.File))
	if kind == scaffold.Fault {
		fmt.Fprintln(&b, "\nNext, call Point(ctx, \"a-name\") in a handler. chaos.Check finds it, and panics there.")
		return b.String()
	}
	if r.Added.Dir != "" {
		fmt.Fprintf(&b, "%s now takes Shakedown from the checkout in %s\n", goMod, r.Added.Dir)
	} else if r.Added.Version != "" {
		fmt.Fprintf(&b, "%s now requires Shakedown %s\n", goMod, r.Added.Version)
	}
	for _, c := range r.Kept {
		fmt.Fprintf(&b, "kept %s at your %s, where Shakedown asks for %s\n", c.Path, c.Shipped, c.Wanted)
	}
	for _, c := range r.Raised {
		fmt.Fprintf(&b, "warning: raised %s from %s to %s\n", c.Path, cmp.Or(c.Shipped, "none"), c.Wanted)
	}
	if len(r.Raised) > 0 {
		fmt.Fprintf(&b, "To test what you shipped, restore go.mod and go.sum, delete the new file, and run: runner init %s --isolated\n", kind)
	}
	fmt.Fprintln(&b, "\nNext, see it pass, and then put your code in place of the stand-in:")
	if r.Vendored {
		fmt.Fprintln(&b, "  go mod vendor")
	}
	fmt.Fprintln(&b, "  runner check")
	return b.String()
}

// fromHere returns path relative to the working directory, if it can.
func fromHere(path string) string {
	if wd, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(wd, path); err == nil {
			return rel
		}
	}
	return path
}
