package runtime

import "time"

// A Socket takes the place of the system's, in an FD of the bubble's network.
type Socket interface {
	Read([]byte) (int, error)
	Write([]byte) (int, error)
	Shutdown(how int) error
	Close() error
	SetDeadline(t time.Time, read, write bool) error
	// SetLinger says whether Close resets the connection.
	SetLinger(resets bool)
	// Raw calls f with a real descriptor that stands for the socket, until it returns true.
	Raw(f func(uintptr) bool, read, write bool) error
	// Accept returns another Socket.
	Accept() (any, error)
	Addresses() (local, remote string)
}

func (fd *FD) writeEach(v *[][]byte) (total int64, err error) {
	for len(*v) > 0 && err == nil {
		var n int
		n, err = fd.Socket.Write((*v)[0])
		total += int64(n)
		consume(v, int64(n))
	}
	return total, err
}
