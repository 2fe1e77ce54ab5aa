package main

import (
	"fmt"

	"github.com/spf13/cobra"

	scheduler "github.com/shakedown/shakedown/internal/sched/build"
)

func newFlags() *cobra.Command {
	return &cobra.Command{
		Use:   "flags",
		Short: "Print the GOFLAGS with which tests are built once, with the scheduler",
		Long: `A plain go test builds each package twice: as usual, and then with the scheduler.
With this value in GOFLAGS, go test, go test -fuzz and a debugger build only the
second way. It includes the GOFLAGS that you have now.

It is for tests. Do not ship what is built with it: the order of its maps is fixed.`,
		Example: `  export GOFLAGS="$(runner flags)"
  go test ./...`,
		Args: exactly(0, "no arguments"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			toolchain, err := scheduler.Find(cmd.Context(), "", nil)
			if err != nil {
				return err
			}
			flags, err := toolchain.Flags(cmd.Context())
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), flags)
			}
			return err
		},
	}
}
