from faultcast.cli import main

main()
