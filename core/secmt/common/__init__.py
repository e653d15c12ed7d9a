"""What every layer needs: files, paths, languages and the machine."""
