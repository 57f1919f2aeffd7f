from tabwright.streamer.life import main

main()
