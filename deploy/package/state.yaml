
state: /var/lib/sweeper    # the service's folder, so that `sudo sweeper history` reads it too
