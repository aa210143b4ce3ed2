# Model-written documents and model-labelled lines. Each list is one conversation. A line maps to words that its first
# source must hold, or to null if the document does not answer it. `sample` is the package's own.
validation:
  sample:
    - Who built the lighthouse?: Ada Voss
      When was it finished?: "1887"
      How tall is it?: 41 metres
      Who painted it?: null
      How many steps are there?: "212"
      What is the capital of France?: null
      Can I bring my dog?: Dogs
      Why not?: frighten
      How much is a ticket?: 18 pounds
      Is there a cafe?: null
      When do the boats go?: 10 am
      Do kids have to pay?: travel free
      How long does the crossing take?: null
    - Who rescued the sailors of the Halcyon?: Tomas Reed
      When was that?: "1923"
      How many did he save?: eleven
      Where was he born?: null
      Which birds live there?: puffins
      What do they eat?: sand eels
      How heavy is the lens?: three tonnes
      Who made the lens?: null
      how far away can you see the light: 24 nautical
      What powers the light today?: Solar
      Who won the World Cup in 1966?: null
      When was the lighthouse automated?: "1994"
      When can I see seals?: autumn
      How much did the tower cost to build?: null
      What's the weather like today?: null
      Where is the lighthouse?: Isle of Marn
      How do I bake bread?: null
  handbook.md:
    - Who started the company?: Priya Nair
      When was that?: "2004"
      How many people work here?: "85"
      What was last year's revenue?: null
      How much vacation do I get?: 27 days
      Can I carry any over?: carried over
      When do they expire?: 31 March
      When is payday?: 25th
      Is there a Christmas bonus?: null
      Can I work from home?: remotely
      What do I do if I'm ill?: Phone your manager
      When do I need a doctor's note?: seven days
      Do we have dental insurance?: null
      How long is paternity leave?: six weeks
      Who is the prime minister?: null
      What is the dress code?: null
    - When did the Bristol studio open?: "2019"
      Where is the canteen?: second floor
      When does it open?: "8:30"
      Who runs it?: null
      Where can I put my bike?: shed
      What is the wifi password?: null
      what's the mileage rate: 45p
      How much can I spend on a hotel?: £120
      Who approves large expenses?: Marta
      How old is she?: null
      My laptop was stolen, who do I call?: IT desk
      How long is probation?: three months
      How much notice do I have to give?: one month
      Who writes references?: Owen Pryce
      When did he join?: "2011"
      How tall is Mount Everest?: null
      Who is the pension provider?: Northgate
      How long is the lunch break?: 45 minutes
      How many people work in Bristol?: null
      Where is the fire assembly point?: footbridge
      What should I take to a site?: Take these
      What is the training budget?: £800
      How do I install Python?: null
  faq.txt:
    - How do I register?: Download
      How old do I have to be?: "16"
      How much does it cost?: 15 cents
      Is there a student discount?: null
      How much is the monthly pass?: 19 euros
      Where do I return the bike?: green docks
      How many are there?: "120"
      How do I reset my password?: Trouble signing in
      Do you provide helmets?: bring your own
      Who founded Pedalo?: null
      What is the range of the battery?: 60 kilometres
      How much does a bike weigh?: null
      Can I get a refund?: refunded
      How long does it take?: five working days
      What is your phone number?: "0800"
      What is the boiling point of water?: null
      What if the bike breaks down?: red button
      Do you have child seats?: null
      When was Shakespeare born?: null
test:
  manual.md:
    - Where is the machine made?: Porto
      How heavy is it?: 9.4 kg
      How much does it cost?: null
      How much water fits in the tank?: "1.8"
      Can I use flavoured beans?: must not
      Why not?: clog
      How many grind settings are there?: twelve
      What colours does it come in?: null
      How do I make two cups?: twice
      Does it work with oat milk?: oat
      Can the jug go in the dishwasher?: dishwasher
      Who wrote Hamlet?: null
      When should I descale?: orange light
      How long does it take?: 25 minutes
      How loud is the grinder?: null
    - Why is my coffee weak?: too coarse
      What does the red light mean?: tank is empty
      How do I reset it?: factory
      Does it have wifi?: null
      How long is the guarantee?: three years
      Where are repairs done?: Ghent
      When is it open?: Tuesday
      Who manages it?: Lotte
      What is her email address?: null
      how often do i replace the filter: two months
      What is the population of Canada?: null
      What comes in the box?: box contains
      How long is the power cable?: null
  club.txt:
    - When was the meeting?: 14 February
      How many people came?: Thirty-one
      Who chaired it?: Dilys
      When is the next meeting?: null
      How much is the rent?: 55 pounds
      Why is it going up?: water bill
      Who audited the accounts?: Ravi
      What was his job?: tax inspector
      How big is a plot?: null
      Can I keep chickens?: Hens
      What was stolen?: mowers
      Who is fitting the gate?: Hale
      How much will it cost?: "900"
      What is the speed of light?: null
      When is the summer show?: 9 August
      Who will judge it?: Edith
      Where does she live?: null
      How long is the waiting list?: "23"
      Who invented the telephone?: null
