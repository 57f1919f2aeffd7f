from tabwright.streamer.lifecycle import main

main()
