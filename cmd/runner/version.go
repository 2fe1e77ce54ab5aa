package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"
)

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version of this command, and of the Go that built it",
		Example: "  runner version",
		Args:    exactly(0, "no arguments"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "runner %s %s %s/%s\n", thisBuild().version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
