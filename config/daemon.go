package config

import (
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"

	"sweeper/config/schedule"
)

const off = "off"

var hostName = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)

func (b *builder) daemon(entry *daemonEntry, d Daemon) Daemon {
	set(b, &d.Timezone, entry.Timezone, parseTimezone)
	set(b, &d.Schedule, entry.Schedule, func(spec string) (string, error) {
		_, err := schedule.Parse(spec, d.Timezone)
		return spec, err
	})
	set(b, &d.Observe, entry.Observe, ParseDuration)
	set(b, &d.Delete, entry.Delete, parseSwitch)
	set(b, &d.Listen, entry.Listen, parseListen)
	set(b, &d.SweepAbove, entry.SweepAbove, parseShare)
	for _, host := range b.texts(entry.Hosts, checkHost) {
		d.Hosts = append(d.Hosts, strings.ToLower(host))
	}
	return d
}

func parseTimezone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("%q is not a time zone such as UTC or Europe/Berlin", name)
	}
	return zone, nil
}

func parseListen(address string) (string, error) {
	if strings.EqualFold(address, off) {
		return "", nil
	}
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", fmt.Errorf("%q is neither an address such as 127.0.0.1:9464 nor %q", address, off)
	}
	return address, nil
}

// parseShare insists on the percent sign, since 0.8 and 1 could each be read in two ways.
func parseShare(text string) (float64, error) {
	if text == "0" || strings.EqualFold(text, off) {
		return 0, nil
	}
	number, isPercent := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if isPercent && err == nil && percent >= 0 && percent <= 100 {
		return percent / 100, nil
	}
	return 0, fmt.Errorf("%q is neither a percentage such as 80%% nor %q", text, off)
}

func checkHost(name string) error {
	if !hostName.MatchString(name) {
		return fmt.Errorf("%q is not a host name such as sweeper.example.com, without scheme or port", name)
	}
	return nil
}
