//go:build !unix || aix || solaris

package run

import (
	"errors"
	"os"
)

func lock(*os.File) error { return errors.ErrUnsupported }

func isLocked(string) (held, known bool) { return false, false }
