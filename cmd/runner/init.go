package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shakedown/shakedown/cmd/runner/internal/scaffold"
	"github.com/shakedown/shakedown/internal/text/terminal"
)

type initFlags struct {
	isolated, inPlace bool
	from              string
}

func newInit() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init KIND [DIR]",
		Short: "Write a working adapter to start from",
		Long: `Init writes a commented adapter in the package in DIR (by default the current
one), around a small stand-in that you replace with your own code. It adds
Shakedown to go.mod, and overwrites nothing.

KIND is limiter, runner, backoff, pool, workers, queue, breaker, service, or race
for any concurrent function. The kind operator has no stand-in: it tests the main
of a kubebuilder project, with its CRDs and samples. The kind fault is a fault point
for production code, which imports only the standard library.

Requiring Shakedown can raise your x/time or client-go, and so hide a bug in the
version that you ship. If it would raise a module that your code imports, or your
go line, init leaves go.mod alone and says why. The adapter then goes in a module
of its own, in the directory shakedown, which keeps your versions.`,
		Example: `  runner init pool
  runner init limiter ./internal/throttle
  runner init runner --isolated
  runner init workers --in-place
  runner init operator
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
	cmd.Flags().BoolVar(&f.isolated, "isolated", false, "always write in a nested module that keeps your versions, and leave your go.mod alone")
	cmd.Flags().BoolVar(&f.inPlace, "in-place", false, "always write in your own module, even if that raises its versions")
	cmd.Flags().StringVar(&f.from, "from", "", "use the checkout of Shakedown in `DIR` (default: what this binary was built from)")
	return cmd
}

func (f *initFlags) run(cmd *cobra.Command, args []string) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	request := scaffold.Request{Kind: args[0], From: scaffold.OwnSource(ctx)}
	switch {
	case f.isolated && f.inPlace:
		return usageError(cmd, errors.New("--isolated and --in-place are opposites; give one"))
	case f.isolated:
		request.Layout = scaffold.Isolated
	case f.inPlace:
		request.Layout = scaffold.InPlace
	}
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
	_, err = fmt.Fprint(cmd.OutOrStdout(), terminal.Text(describeInit(request, result)))
	return err
}

// describeInit says what was done, and what to do next.
func describeInit(request scaffold.Request, r *scaffold.Result) string {
	var b strings.Builder
	goMod := fromHere(r.GoMod)
	fmt.Fprintln(&b, "wrote", fromHere(r.File))
	if request.Kind == scaffold.Fault {
		fmt.Fprintln(&b, "\nNext, call Point(ctx, \"a-name\") in a handler. chaos.Check finds it, and panics there.")
		return b.String()
	}
	if r.Why != "" {
		fmt.Fprintln(&b, "It is in a module of its own, because", r.Why)
		fmt.Fprintln(&b, "Your go.mod is unchanged. With --in-place, init writes in your module all the same.")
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
		if request.Layout == scaffold.Auto {
			fmt.Fprintf(&b, "raised %s, which your code does not import\n", c)
		} else {
			fmt.Fprintln(&b, "warning: raised", c)
		}
	}
	if len(r.Raised) > 0 && request.Layout == scaffold.InPlace {
		fmt.Fprintf(&b, "To test what you shipped, restore go.mod and go.sum, delete the new file, and run: runner init %s --isolated\n", request.Kind)
	}
	if r.OutOfReach != "" {
		fmt.Fprintf(&b, "warning: the adapter cannot import %s. Move the code to test into a package that it can, or use --in-place\n", r.OutOfReach)
	}
	if r.Isolated && r.Vendor != "" {
		fmt.Fprintln(&b, "warning: the adapter is built from the module cache, so it sees no edit in your vendor directory")
	}
	if request.Kind == scaffold.Operator {
		fmt.Fprintln(&b, "\nNext, run it:")
	} else {
		fmt.Fprintln(&b, "\nNext, see it pass, and then put your code in place of the stand-in:")
	}
	for _, command := range nextCommands(r) {
		fmt.Fprintln(&b, " ", command)
	}
	return b.String()
}

// nextCommands returns what to type, from the working directory, to run a new adapter.
func nextCommands(r *scaffold.Result) []string {
	if !r.Isolated {
		if r.Vendor != "" {
			return []string{r.Vendor, "runner check"}
		}
		return []string{"runner check"}
	}
	// Only from the product's root does runner check reach into the nested module.
	nested := filepath.Dir(r.GoMod)
	commands := []string{"runner check    # or: go -C " + filepath.Base(nested) + " test ./..."}
	if root := fromHere(filepath.Dir(nested)); root != "." {
		return append([]string{"cd " + root}, commands...)
	}
	return commands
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
